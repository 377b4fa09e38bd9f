from openai import OpenAI

client = OpenAI(api_key="dummy")
for prompt in ("one", "two"):
    reply = client.chat.completions.create(model="gpt-4o", messages=[{"role": "user", "content": prompt}])
    print(reply.choices[0].message.content)
