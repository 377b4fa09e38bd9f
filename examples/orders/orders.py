"""A client of an orders API, with one retry bug. docs/tutorial.md finds it."""

import json
import time
from urllib.error import HTTPError
from urllib.request import urlopen

API = "https://api.example.com"
ATTEMPTS = 4


def get(path: str) -> object:
    attempt = 1
    while True:
        try:
            with urlopen(API + path, timeout=10) as response:
                return json.load(response)
        except HTTPError as error:
            if error.code not in (429, 503) or attempt == ATTEMPTS:
                raise
            time.sleep(1)
            attempt += 1


def fetch_order(number: int) -> object:
    return get(f"/orders/{number}")
