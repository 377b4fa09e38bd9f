// TestPageInABrowser writes the pages and runs this.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

const { chromium } = createRequire(new URL("../../.ci/tools/", import.meta.url))("playwright-core");

const fileOf = name => join(process.env.PAGES, `${name}.html`);
const visibleFaults = page => page.locator("article:visible");
const status = (page, section, text) => page.locator(`#${section} [role=status]`).getByText(text).waitFor();
const isInView = locator => locator.evaluate(element => Math.abs(element.getBoundingClientRect().top - innerHeight / 2) <= innerHeight / 2);

// flaws lists text that is cut, off the page, or printed over other text.
function flaws() {
  for (const details of document.querySelectorAll("details")) details.open = true;
  const found = document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : [];
  for (const cell of document.querySelectorAll("td:not(.lane), th:not(.lane), p, li, dd, h3")) {
    if (cell.scrollWidth > cell.clientWidth + 1) found.push(`cut: ${cell.textContent}`);
  }
  for (const chart of document.querySelectorAll("svg")) {
    const labels = [...chart.querySelectorAll("text")].map(text => ({ text: text.textContent, box: text.getBoundingClientRect() }));
    for (const [i, { text, box }] of labels.entries()) {
      const overlaps = other => box.left < other.right && other.left < box.right && box.top + 2 < other.bottom && other.top + 2 < box.bottom;
      if (labels.slice(0, i).some(other => overlaps(other.box)) || box.left < 0 || box.right > innerWidth) found.push(`overprinted: ${text}`);
    }
  }
  return found;
}

test("the HTML report", async t => {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  t.after(() => browser.close());
  const errors = [];
  async function open(name, { hash = "", width = 1280 } = {}) {
    const page = await browser.newPage({ viewport: { width, height: 800 } });
    page.on("pageerror", error => errors.push(error.message));
    page.on("console", message => errors.push(message.text()));
    await page.goto(pathToFileURL(fileOf(name)) + hash);
    return page;
  }

  await t.test("a link opens a fault that is behind Show more", async () => {
    const id = await (await open("busy")).locator("article").nth(55).getAttribute("id");
    const fault = (await open("busy", { hash: `#${id}` })).locator(`#${id}`);
    assert.ok((await fault.isVisible()) && (await isInView(fault)));
  });

  await t.test("filters are in the address, and agree with the list after Back", async () => {
    const page = await open("busy");
    await page.getByLabel("Filter by level").selectOption("warning");
    await page.getByLabel("Filter by host").selectOption("api1.example.test");
    await page.getByLabel("Search by endpoint").pressSequentially("get THING4");
    await status(page, "faults", /^5 faults/);
    await visibleFaults(page).locator(".permalink").first().click();
    await page.reload();
    assert.equal(await visibleFaults(page).count(), 5);
    await page.goBack();
    await page.goBack();
    await status(page, "faults", /^10 faults/);
    assert.equal(await page.getByLabel("Search by endpoint").inputValue(), "");
    await page.goto("about:blank");
    await page.goBack();
    assert.equal(await page.getByLabel("Filter by host").inputValue(), "api1.example.test");
    assert.equal(await visibleFaults(page).count(), 10);
  });

  await t.test("Show more moves the focus to the first new fault", async () => {
    const page = await open("busy");
    for (const firstNew of [20, 40]) {
      await page.getByRole("button", { name: "Show more faults" }).press("Enter");
      assert.ok(await page.locator("article").nth(firstNew).evaluate(fault => fault === document.activeElement));
    }
    assert.equal(await visibleFaults(page).count(), 60);
  });

  await t.test("endpoints sort, filter and lead to their faults", async () => {
    const page = await open("busy");
    const first = page.locator(".endpoints tbody tr:visible").first();
    await status(page, "endpoints", "Showing 20 of 70 endpoints");
    await page.getByRole("button", { name: "Calls" }).click();
    assert.match(await first.innerText(), /thing69/);
    await page.getByRole("button", { name: "Calls" }).click();
    assert.match(await first.innerText(), /thing00/);
    await page.getByLabel("Filter the endpoints").fill("thing57");
    await first.getByRole("link").click();
    await status(page, "faults", /^1 fault at .*thing57/);
    assert.ok(await isInView(visibleFaults(page)));
    await page.getByRole("link", { name: "Clear the filters" }).click();
    await status(page, "faults", "Showing 20 of 60 faults");
  });

  await t.test("a failed scenario says what it did, and leads to its own evidence", async () => {
    const page = await open("probe");
    assert.ok(await page.getByText("Two requests get 429").isVisible());
    await page.locator(".scorecard tr", { hasText: "outage" }).getByRole("link").click();
    await page.getByText("Seen in the outage.").waitFor();
    assert.ok(await isInView(page.getByText("Seen in the outage.")));
  });

  await t.test("no text is cut or overprinted", async () => {
    for (const file of readdirSync(process.env.PAGES)) {
      for (const width of [390, 1280]) {
        const page = await open(file.replace(/\.html$/, ""), { width });
        assert.deepEqual(await page.evaluate(flaws), [], `${file} at ${width} px`);
        assert.equal(await page.locator("img").count(), 0);
        await page.close();
      }
    }
  });

  await t.test("it is whole where a server's policy blocks its script and style", async t => {
    const server = createServer((_, response) =>
      response.writeHead(200, { "Content-Type": "text/html", "Content-Security-Policy": "default-src 'self'" }).end(readFileSync(fileOf("busy"))));
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => server.close());
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    assert.equal(await visibleFaults(page).count(), 60);
    assert.equal(await page.locator("input:visible, .more:visible").count(), 0);
    await page.close();
  });

  assert.deepEqual(errors, []);
});
