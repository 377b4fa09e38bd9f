// Usage: node octokit.mjs retry|throttling
import { Octokit } from "@octokit/core";
import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";

const twice = (wait, options, octokit, retries) => retries < 2;
const Client = Octokit.plugin({ retry, throttling }[process.argv[2]]);
const octokit = new Client({ auth: "dummy", throttle: { onRateLimit: twice, onSecondaryRateLimit: twice } });

await octokit.request("GET /repos/octo/demo/issues");
await new Promise((resume) => setTimeout(resume, 300));
await octokit.request("POST /repos/octo/demo/issues", { title: "Hello" });
