// A service that relays prices from an API, with one retry bug. docs/tutorial.md finds it.
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

const API = "https://api.example.com";
const ATTEMPTS = 3;

/** @param {string} path */
async function get(path) {
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(API + path);
    if (response.status !== 429 || attempt === ATTEMPTS) return response;
    await response.body?.cancel();
    await sleep(Number(response.headers.get("retry-after") ?? 1));
  }
}

createServer(async (_request, reply) => {
  const prices = await get("/prices");
  reply.writeHead(prices.status).end(await prices.text());
}).listen(3000, "127.0.0.1");
