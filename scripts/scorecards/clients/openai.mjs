// Usage: node openai.mjs ROUNDS, where each round is one run of the SDK's own retries
import { setTimeout as sleep } from "node:timers/promises";
import OpenAI from "openai";

const client = new OpenAI({ apiKey: "dummy" });

async function ask(content, stream, rounds = Number(process.argv[2])) {
  try {
    return await client.chat.completions.create({ model: "gpt-4o", stream, messages: [{ role: "user", content }] });
  } catch (error) {
    if (rounds === 1) throw error;
    return ask(content, stream, rounds - 1);
  }
}

console.log((await ask("one", false)).choices[0].message.content);
await sleep(300);
for await (const chunk of await ask("two", true)) console.log(chunk.choices[0].delta);
