from collections.abc import Iterator

import scrapy


class Pages(scrapy.Spider):
    name = "pages"
    start_urls = tuple(f"http://localhost:8000/pages/{page}" for page in range(1, 5))

    def parse(self, response: scrapy.http.Response) -> Iterator[dict[str, str]]:
        yield {"url": response.url}
