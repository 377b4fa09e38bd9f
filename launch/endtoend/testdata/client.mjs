// Usage: client.mjs WAY URL. Most ways post twice with no pause, from the line that is marked with their name.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import * as http from "node:http";
import { connect } from "node:http2";
import * as https from "node:https";

const [way, text] = process.argv.slice(2);
const url = new URL(text);
const headers = { "content-type": "application/json" };

const ways = {
  async fetch() {
    const response = await fetch(url, { method: "POST", headers, body: "{}" }); // fetch
    console.log(await response.text());
  },

  async agent() {
    const { Agent, request } = url.protocol === "https:" ? https : http;
    const sent = request(url, { method: "POST", headers, agent: new Agent() }).end("{}"); // agent
    const [response] = await once(sent, "response");
    await once(response.resume(), "end");
  },

  async http2() {
    const session = connect(url.origin);
    const stream = session.request({ ":method": "POST", ":path": url.pathname + url.search, ...headers }); // http2
    await once(stream.end("{}").resume(), "end");
    session.close();
  },

  // The second request trusts only the real server, and leaves while the first is under way.
  async pinned() {
    const get = (options) => once(https.get(url, { agent: false, ...options }, (response) => response.resume()), "close");
    await Promise.allSettled([get({}), get({ ca: readFileSync(process.env.PINNED) })]);
    process.exit();
  },
};

for (let attempt = 0; attempt < 2; attempt++) await ways[way]();
