"use strict";

// The address holds all state, as "#TARGET?NAME=VALUE&...", and the page is drawn
// from it alone. So a link, a reload and Back all show the same thing.

const PAGE_SIZE = 20;
const FAULT_FILTERS = ["search", "level", "rule", "host", "scenario", "endpoint"];

/** @typedef {{ target: string, options: URLSearchParams }} Address */

/** @returns {Address} */
function readAddress() {
  const [target = "", ...query] = location.hash.slice(1).split("?");
  return { target, options: new URLSearchParams(query.join("?")) };
}

/**
 * Returns the present address with another target and some options changed.
 * @param {string} target
 * @param {Record<string, string>} changes An empty value removes its option.
 * @returns {string}
 */
function addressWith(target, changes = {}) {
  const { options } = readAddress();
  for (const [name, value] of Object.entries(changes)) {
    if (value) options.set(name, value);
    else options.delete(name);
  }
  const query = options.toString();
  return `#${target}${query && "?"}${query}`;
}

/** @returns {Record<string, string>} */
const noFaultFilters = () => Object.fromEntries([...FAULT_FILTERS, "faults"].map(name => [name, ""]));

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
function findAll(parent, selector, type) {
  return [...parent.querySelectorAll(selector)].flatMap(element => (element instanceof type ? [element] : []));
}

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(item: HTMLElement, words: string | null) => boolean} */
function hasWords(item, words) {
  const name = (item.dataset.endpoint ?? "").toLowerCase();
  return (words ?? "").toLowerCase().split(/\s+/).every(word => name.includes(word));
}

/** @param {HTMLElement} element */
function focusOn(element) {
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/** A section whose items are filtered by its controls and shown a page at a time. */
class List {
  /** @param {HTMLElement} section Its id is the option that says how many items are shown. */
  constructor(section) {
    this.section = section;
    this.items = findAll(section, ".item", HTMLElement);
    this.controls = [...findAll(section, ".controls input", HTMLInputElement), ...findAll(section, ".controls select", HTMLSelectElement)];
    /** @type {HTMLElement[]} */
    this.matching = [];
    this.shown = 0;
    for (const bar of findAll(section, ".controls", HTMLElement)) bar.hidden = false;
    for (const control of this.controls) {
      control.addEventListener(control instanceof HTMLSelectElement ? "change" : "input", () => this.filterBy(control));
    }
    section.querySelector(".more")?.addEventListener("click", () => this.showMore());
  }

  /** @param {HTMLInputElement | HTMLSelectElement} control */
  filterBy(control) {
    // A search is one step of the history, not one for each letter.
    const typing = control instanceof HTMLInputElement && readAddress().options.has(control.name);
    go(addressWith(this.section.id, { [control.name]: control.value, [this.section.id]: "" }), typing);
  }

  showMore() {
    const firstNew = this.matching[this.shown];
    go(addressWith(readAddress().target, { [this.section.id]: String(this.shown + PAGE_SIZE) }), true);
    if (firstNew) focusOn(firstNew);
  }

  /**
   * @param {HTMLElement[]} matching
   * @param {URLSearchParams} options
   * @param {HTMLElement | null} target It is shown however far down it is.
   * @param {string} total
   */
  show(matching, options, target, total) {
    const asked = Number(options.get(this.section.id)) || 0;
    const needed = matching.findIndex(item => item.contains(target)) + 1;
    this.matching = matching;
    this.shown = Math.min(matching.length, Math.max(PAGE_SIZE, asked, Math.ceil(needed / PAGE_SIZE) * PAGE_SIZE));
    const visible = new Set(matching.slice(0, this.shown));
    for (const item of this.items) item.hidden = !visible.has(item);
    for (const control of this.controls) {
      const value = options.get(control.name) ?? "";
      if (control.value !== value) control.value = value;
    }
    for (const more of findAll(this.section, ".more", HTMLElement)) more.hidden = this.shown === matching.length;
    for (const status of findAll(this.section, "[role=status]", HTMLElement)) {
      status.textContent = this.shown < matching.length ? `Showing ${this.shown} of ${total}` : total;
    }
  }
}

class Faults extends List {
  /** @type {(options: URLSearchParams, target: HTMLElement | null) => void} */
  draw(options, target) {
    const filters = FAULT_FILTERS.filter(name => options.get(name));
    /** @type {(fault: HTMLElement, name: string) => boolean} */
    const passes = (fault, name) =>
      name === "search" ? hasWords(fault, options.get(name)) : (fault.dataset[name] ?? "").split("\n").includes(options.get(name) ?? "");
    const matching = this.items.filter(fault => filters.every(name => passes(fault, name)));
    const findings = matching.reduce((sum, fault) => sum + Number(fault.dataset.findings), 0);
    const place = options.get("endpoint") ? ` at ${options.get("endpoint")}` : "";
    this.show(matching, options, target, `${counted(matching.length, "fault")}${place}, with ${counted(findings, "finding")}`);

    for (const fault of matching.slice(0, this.shown)) {
      fault.classList.toggle("current", fault.contains(target));
      fault.querySelector(".permalink")?.setAttribute("href", addressWith(fault.id));
    }
    for (const clear of findAll(this.section, ".clear", HTMLAnchorElement)) {
      clear.hidden = filters.length === 0;
      clear.href = addressWith("faults", noFaultFilters());
    }
  }
}

class Endpoints extends List {
  /** @param {HTMLElement} section */
  constructor(section) {
    super(section);
    this.headings = findAll(section, "th button", HTMLButtonElement);
    /** @type {string | null} */
    this.order = null;
    this.sorted = this.items;
    for (const [column, heading] of this.headings.entries()) {
      // Names start from A, and counts from the highest.
      const [first, second] = column === 0 ? [heading.value, `-${heading.value}`] : [`-${heading.value}`, heading.value];
      heading.disabled = false;
      heading.addEventListener("click", () => go(addressWith("endpoints", { sort: this.order === first ? second : first })));
    }
  }

  /** @param {string | null} order A column's name, after "-" for descending. */
  sort(order) {
    const descending = order?.startsWith("-") ?? false;
    const column = this.headings.findIndex(heading => heading.value === order?.replace(/^-/, ""));
    const { compare } = new Intl.Collator("en", { numeric: true });
    /** @type {(row: HTMLElement) => string} */
    const cell = row => (column === 0 ? row.dataset.endpoint : row.children[column]?.textContent) ?? "";
    this.order = order;
    this.sorted = [...this.items].sort((a, b) => (descending ? -1 : 1) * compare(cell(a), cell(b)));
    this.section.querySelector("tbody")?.append(...this.sorted);
    for (const [i, heading] of this.headings.entries()) {
      if (i === column) heading.parentElement?.setAttribute("aria-sort", descending ? "descending" : "ascending");
      else heading.parentElement?.removeAttribute("aria-sort");
    }
  }

  /** @param {URLSearchParams} options */
  draw(options) {
    if (options.get("sort") !== this.order) this.sort(options.get("sort"));
    const matching = this.sorted.filter(row => hasWords(row, options.get("table")));
    this.show(matching, options, null, counted(matching.length, "endpoint"));
    for (const row of matching.slice(0, this.shown)) {
      row.querySelector("a")?.setAttribute("href", addressWith("faults", { ...noFaultFilters(), endpoint: row.dataset.endpoint ?? "" }));
    }
  }
}

/** @type {(Faults | Endpoints)[]} */
const lists = [];

/** @returns {HTMLElement | null} The element that the address names. */
function draw() {
  const { target, options } = readAddress();
  const element = document.getElementById(target);
  for (const list of lists) list.draw(options, element);
  return element;
}

/** @type {(address: string, replace?: boolean) => void} */
function go(address, replace = false) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  draw();
}

/** Draws an address that the reader has come to, and moves to what it names. */
function arrive() {
  const target = draw();
  if (!target) return;
  target.closest("details")?.setAttribute("open", "");
  target.scrollIntoView();
  focusOn(target);
}

document.documentElement.classList.add("loading");
addEventListener("DOMContentLoaded", () => {
  lists.push(
    ...findAll(document, "#faults", HTMLElement).map(section => new Faults(section)),
    ...findAll(document, "#endpoints", HTMLElement).map(section => new Endpoints(section)));
  draw();
  document.documentElement.classList.remove("loading");
  arrive();
  addEventListener("hashchange", arrive);
  // A link to the address that is already open changes no hash.
  addEventListener("click", event => {
    if (event.target instanceof Element && event.target.closest("a")?.href === location.href) arrive();
  });
});
