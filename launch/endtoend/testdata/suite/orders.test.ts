// These lines vanish on the way to JavaScript, so only a source map gives the right numbers below.
interface Order {
  item: string;
}

async function send(order: Order): Promise<Response> {
  return await fetch("https://api.example.com/orders", { method: "POST", body: JSON.stringify(order) }); // first
}

describe("orders", () => {
  it("are placed", async () => {
    for (let attempt = 0; attempt < 2; attempt++) await send({ item: "tea" }); // second
  });
});
