"use strict";

const ROW = 26;
const SVG = "http://www.w3.org/2000/svg";

// Children that are strings become text nodes, so captured text is never markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter(child => child || child === 0));
  return node;
}
const element = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);

function duration(ms) {
  const units = [[7200e3, 3600e3, "h"], [300e3, 60e3, "min"], [1e3, 1e3, "s"], [-Infinity, 1, "ms"]];
  const [, size, unit] = units.find(([from]) => ms >= from);
  return ms === 0 ? "0" : `${Number((ms / size).toPrecision(3))} ${unit}`;
}

// ticks returns round times from 0 up to end, at most count + 1 of them.
function ticks(end, count) {
  const unit = end >= 6 * 3600e3 ? 3600e3 : end >= 300e3 ? 60e3 : 1;
  const power = unit * 10 ** Math.floor(Math.log10(end / unit / count));
  const step = [1, 2, 5, 10].map(n => n * power).find(size => end / size <= count);
  return Array.from({ length: Math.floor(end / step) + 1 }, (_, i) => i * step);
}

const toneOf = step => (step.atFault ? "fault" : step.failed ? "" : "pass");

// timelineChart gives each attempt a row. The wait that a response asked for is
// a band reaching down to the next row, so that an early retry falls inside it.
function timelineChart(steps) {
  const top = 22, bottom = top + steps.length * ROW;
  const asking = steps.filter((step, i) => step.hint > 0 && (i === 0 || i < steps.length - 1));
  const end = 1.04 * Math.max(1, ...steps.map(step => step.received), ...asking.map(step => step.received + step.hint));
  const x = ms => `${(100 * ms) / end}%`;
  const y = step => top + steps.indexOf(step) * ROW;

  const bands = asking.map(step => {
    const until = step.received + step.hint;
    const inside = steps.filter(later => later.atFault && later.sent < until && y(later) > y(step));
    const foot = Math.min(bottom, Math.max(y(step) + ROW, ...inside.map(y)) + ROW);
    return shape("rect", { class: "band", x: x(step.received), width: x(step.hint), y: y(step), height: foot - y(step) });
  });
  const caption = asking.slice(0, 1).map(step =>
    shape("text", { class: "warning", x: x(step.received), y: top - 7 }, "the wait that the server asked for"));
  const axis = ticks(end, 6).map(ms => [
    shape("line", { class: "grid", x1: x(ms), x2: x(ms), y1: top, y2: bottom + 4 }),
    shape("text", { x: x(ms), y: bottom + 18, "text-anchor": "middle" }, duration(ms)),
  ]);
  const marks = steps.map(step => {
    const middle = y(step) + ROW / 2;
    return shape("g", { class: toneOf(step) },
      shape("title", {}, `${step.label} sent at ${duration(step.sent)}`),
      shape("line", { x1: x(step.sent), x2: x(step.received), y1: middle, y2: middle }),
      shape("circle", { cx: x(step.sent), cy: middle, r: step.atFault ? 8 : 6 }));
  });
  const labelWidth = Math.max(...steps.map(step => step.label.length));
  const labels = steps.map(step =>
    element("div", { class: step.atFault ? "fault" : "", title: step.remark }, `${step.label.padEnd(labelWidth)}  ${step.status}  ${step.remark}`));

  return element("div", { class: "timeline" },
    element("div", { class: "steps" }, labels),
    shape("svg", { height: bottom + 24, role: "img", "aria-label": "Attempts over time" },
      axis, bands, caption, marks));
}

// retriesOf pairs each retry with the wait that the attempt before it asked for.
const retriesOf = steps =>
  steps.map((step, i) => ({ ...step, asked: steps[i - 1]?.hint ?? 0 })).filter(step => step.attempt > 1);

// waitChart plots wait against attempt, over the other calls of the same fault.
function waitChart(steps, otherCalls) {
  const retries = retriesOf(steps);
  if (retries.length < 2) return null;
  const left = 52, right = 268, top = 30, bottom = 118;
  const first = retries[0].attempt, last = retries.at(-1).attempt;
  const others = otherCalls.map(call => retriesOf(call.steps).filter(step => first <= step.attempt && step.attempt <= last));
  // The floor keeps the noise of a tight loop from looking like a curve.
  const end = Math.max(100, ...[retries, ...others].flat().map(step => Math.max(step.wait, step.asked)));
  const slot = (right - left) / (last - first + 1);
  const x = step => left + slot * (step.attempt - first + 0.5);
  const y = ms => bottom - ((bottom - top) * Math.max(ms, 0)) / end;
  const curve = (points, kind) => shape("polyline", { class: kind, points: points.map(step => `${x(step)},${y(step.wait)}`).join(" ") });

  return shape("svg", { width: right, height: bottom + 24, role: "img", "aria-label": "Wait before each attempt" },
    shape("text", { x: left, y: 15 }, "wait before each attempt"),
    ticks(end, 4).map(ms => [
      shape("line", { class: "grid", x1: left, x2: right, y1: y(ms), y2: y(ms) }),
      shape("text", { x: left - 6, y: y(ms) + 4, "text-anchor": "end" }, duration(ms)),
    ]),
    retries.filter(step => step.asked > 0).map(step => [
      shape("rect", { class: "band", x: x(step) - slot / 2, width: slot, y: y(step.asked), height: bottom - y(step.asked) }),
      shape("line", { class: "edge", x1: x(step) - slot / 2, x2: x(step) + slot / 2, y1: y(step.asked), y2: y(step.asked) }),
    ]),
    others.map(points => curve(points, "other")),
    curve(retries, ""),
    retries.map(step => shape("circle", { class: toneOf(step), cx: x(step), cy: y(step.wait), r: 5 }, shape("title", {}, duration(step.wait)))),
    (slot >= 28 ? retries : [retries[0], retries.at(-1)]).map(step =>
      shape("text", { x: x(step), y: bottom + 18, "text-anchor": "middle" }, step.label)));
}
