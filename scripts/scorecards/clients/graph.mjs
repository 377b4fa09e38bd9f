import { Client } from "@microsoft/microsoft-graph-client";

const client = Client.init({ authProvider: (done) => done(null, "dummy") });
const requests = ["/me/messages", "/me/events"].map((url, id) => ({ id: `${id}`, method: "GET", url }));

await client.api("/$batch").post({ requests });
// A dropped item shows only if the program carries on past the item's wait.
await new Promise((resume) => setTimeout(resume, 3500));
await client.api("/me").get();
