import OpenAI from "openai";

const client = new OpenAI({ apiKey: "dummy" });
const ask = (content, stream) =>
  client.chat.completions.create({ model: "gpt-4o", stream, messages: [{ role: "user", content }] });

console.log((await ask("one", false)).choices[0].message.content);
for await (const chunk of await ask("two", true)) console.log(chunk.choices[0].delta);
