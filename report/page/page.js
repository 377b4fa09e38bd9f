// Faults are drawn a page at a time, so that thousands of them open at once.
const PAGE = 20;
const MAX_CURVES = 30;

const data = JSON.parse(document.getElementById("data").textContent);

const paragraph = (kind, ...children) => element("p", { class: kind }, children);
const badge = word => element("span", { class: `badge ${word}` }, word);
const card = (title, ...children) => element("section", { class: "card" }, element("h2", {}, title), children);
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

function button(label, action) {
  return Object.assign(element("button", { type: "button" }, label), { onclick: action });
}

function table(header, rows) {
  return element("table", {},
    element("tr", {}, header.map(cell => element("th", {}, cell))),
    rows.map(row => element("tr", {}, row.map(cell => element("td", {}, cell)))));
}

function heading() {
  const { summary } = data;
  const inputs = data.inputs.length > 4 ? counted(data.inputs.length, "capture") : data.inputs.join(", ");
  return element("header", {},
    paragraph("faint", [`retrylint ${data.tool_version}`, data.command ?? inputs].filter(Boolean).join(" · ")),
    element("h1", { class: data.tone }, summary.verdict),
    summary.unchecked && paragraph("error", summary.unchecked),
    paragraph("", data.scope),
    data.notices.map(notice => paragraph("faint", notice)));
}

function scorecard() {
  return data.scenarios && card("Scorecard", table(["Scenario", "Result", "What the client did"],
    data.scenarios.map(scenario => [scenario.name, badge(scenario.result), scenario.behaviour])));
}

function coverage() {
  return data.coverage.length > 0 && card("Not checked", data.coverage.map(spot => [
    paragraph("warning", spot.message),
    paragraph("mono advice", spot.hosts.join(", ")),
    spot.advice.length > 0 && element("details", { class: "faint advice", ...(data.summary.unchecked && { open: "" }) },
      element("summary", {}, "How to see it"), spot.advice.map(advice => paragraph("", advice))),
  ]));
}

function endpoints() {
  return data.endpoints.length > 0 && card("Endpoints", table(["Endpoint", "Calls", "Throttles", "Retries", "Wasted", "Findings"],
    data.endpoints.map(e => [
      [element("div", { class: "mono" }, `${e.method} ${e.host}${e.path}`), element("div", { class: "faint" }, e.policy)],
      e.calls, e.throttles, e.retries, e.wasted, e.findings,
    ])));
}

// faultCard shows one call of a fault at a time.
function faultCard(group) {
  const body = element("div", {});
  const position = element("span", {});
  let index = 0;
  const previous = button("Previous", () => show(index - 1));
  const next = button("Next", () => show(index + 1));
  function show(wanted) {
    index = wanted;
    previous.disabled = index === 0;
    next.disabled = index === group.calls.length - 1;
    const kept = group.calls.length < group.count ? ` (${group.calls.length} kept here)` : "";
    position.textContent = `${index + 1} of ${counted(group.count, "call")}${kept}`;
    body.replaceChildren(callDetails(group.calls[index], group.calls.slice(0, MAX_CURVES)));
  }
  show(0);
  return element("article", { class: "card" },
    element("div", { class: "bar" },
      badge(group.level), element("h2", {}, group.rule), element("span", { class: "mono" }, group.endpoint),
      group.scenarios && element("span", { class: "faint" }, `under ${group.scenarios.join(", ")}`),
      group.count > 1 && element("span", { class: "bar end faint" }, position, previous, next)),
    body);
}

function callDetails(call, others) {
  return element("div", {},
    paragraph("message", call.message),
    call.steps.length > 0 && element("div", { class: "charts" }, timelineChart(call.steps), waitChart(call.steps, others)),
    call.cause && paragraph("", element("b", {}, "Likely cause: "), call.cause),
    call.fix && paragraph("", element("b", {}, "Fix: "), call.fix),
    paragraph("faint", call.facts.join(" · ")));
}

function filter(field, onchange) {
  const counts = new Map();
  for (const group of data.groups) counts.set(group[field], (counts.get(group[field]) ?? 0) + group.count);
  const select = element("select", { "aria-label": `Filter by ${field}` },
    element("option", { value: "" }, `All ${field}s`),
    [...counts.keys()].sort().map(value => element("option", { value }, `${value} (${counts.get(value)})`)));
  return Object.assign(select, { onchange });
}

function faults() {
  if (data.groups.length === 0) return null;
  const list = element("div", {}), tally = element("span", { class: "faint", role: "status" });
  const rule = filter("rule", restart), host = filter("host", restart), more = button("Show more", showMore);
  let matching = [];
  function showMore() {
    list.append(...matching.slice(list.children.length, list.children.length + PAGE).map(faultCard));
    more.hidden = list.children.length === matching.length;
  }
  function restart() {
    matching = data.groups.filter(group => ["", group.rule].includes(rule.value) && ["", group.host].includes(host.value));
    tally.textContent = `${counted(matching.length, "fault")} in ${counted(matching.reduce((n, group) => n + group.count, 0), "finding")}`;
    list.replaceChildren();
    showMore();
  }
  restart();
  return element("section", {}, element("div", { class: "bar filters" }, rule, host, tally), list, more);
}

fill(document.querySelector("main"), {}, [heading(), scorecard(), coverage(), faults(), endpoints()]);
