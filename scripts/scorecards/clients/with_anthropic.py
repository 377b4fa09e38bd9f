from anthropic import Anthropic

client = Anthropic(api_key="dummy")
request = {"model": "claude-sonnet-4-5", "max_tokens": 16}
print(client.messages.create(**request, messages=[{"role": "user", "content": "one"}]).content[0].text)
with client.messages.stream(**request, messages=[{"role": "user", "content": "two"}]) as stream:
    print(stream.get_final_text())
