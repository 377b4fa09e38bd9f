// Tells retrylint which lines send each request. The request itself is left as it is.
"use strict";

const { appendFileSync, constants } = require("fs");
const { isAbsolute, dirname } = require("path");
const { fileURLToPath } = require("url");

const notes = process.env.RETRYLINT_HOOK_NOTES;
// SDKs put dozens of frames between the program and the socket.
const STACK_DEPTH = 80;
// retrylint keeps three, and prefers those under its working directory.
const MAX_FRAMES = 8;

/** @typedef {import("net").Socket} Socket */
/** @typedef {{name?: string, suite?: VitestTask, type?: string, filepath?: string}} VitestTask */

/**
 * Makes a part of the hook safe to call, since its failure must not become the program's.
 * @template {unknown[]} Arguments
 * @param {(...args: Arguments) => void} part
 * @returns {(...args: Arguments) => void}
 */
function quiet(part) {
  return (...args) => {
    try {
      part(...args);
    } catch {
      // The request goes without a call site.
    }
  };
}

/** @returns {string[]} the file, line and column of each of the program's frames, innermost first */
function ownFrames() {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = STACK_DEPTH;
  const error = new Error();
  Error.stackTraceLimit = limit;
  // Only the formatted stack has been through source maps.
  const frames = String(error.stack).split("\n").map(parseFrame);
  return frames.filter((frame) => frame.length > 0).slice(0, MAX_FRAMES).flat();
}

/**
 * @param {string} text a line such as "at async send (file:///app/api.js:7:3)"
 * @returns {string[]} nothing for a library's frame
 */
function parseFrame(text) {
  const match = /^\s*at .*? \((.+):(\d+):(\d+)\)$/.exec(text) ?? /^\s*at (?:async )?(.+):(\d+):(\d+)$/.exec(text);
  if (!match) return [];
  const [, place, line, column] = match;
  const file = place.startsWith("file:") ? fileURLToPath(place) : place;
  const isOwn = isAbsolute(file) && !/[\\/](node_modules|\.yarn)[\\/]/.test(file) && dirname(file) !== __dirname;
  return isOwn ? [file, line, column] : [];
}

/** @returns {string} the running Vitest test, with its suites */
function currentTest() {
  const names = [];
  /** @type {VitestTask | undefined} */
  let task = Reflect.get(globalThis, "__vitest_worker__")?.current;
  for (; task?.name && !task.filepath; task = task.suite) names.unshift(task.name);
  return names.join(" > ");
}

/** @returns {string[]} the fields of a note that come from the stack */
function callSite() {
  return ["", currentTest(), ...ownFrames()];
}

/** @param {unknown[]} fields */
function writeNote(fields) {
  const line = fields.map((field) => String(field).replace(/[\t\n]/g, " ")).join("\t") + "\n";
  // @ts-expect-error The flag may be a number.
  appendFileSync(notes, line, { flag: constants.O_WRONLY | constants.O_APPEND });
}

/**
 * Writes a note once the socket has its port, which is before the request leaves.
 * @param {Socket} socket
 * @param {string} method
 * @param {string} target
 * @param {string[]} site
 */
function note(socket, method, target, site) {
  const write = quiet(() => {
    const path = target.replace(/^\w+:\/\/[^/]*/, ""); // A proxy is sent the whole URL.
    writeNote([socket.localPort, method, path.length, ...site]);
  });
  if (method === "CONNECT") return;
  if (socket.localPort) write();
  else socket.prependOnceListener("connect", write);
}

// fetch and undici announce each request, and later the socket that it leaves by.
function watchUndici() {
  const { channel } = require("diagnostics_channel");
  /** @typedef {{request: {method: string, path: string}, socket: Socket}} Message */
  /** @type {WeakMap<object, string[]>} */
  const sites = new WeakMap();
  /** @type {(name: string, listener: (message: Message) => void) => object} */
  const listen = (name, listener) => {
    const source = channel(name);
    source.subscribe(quiet((message) => listener(/** @type {Message} */ (message))));
    return source;
  };
  // Older Nodes forget a channel that nobody holds.
  exports.channels = [
    listen("undici:request:create", ({ request }) => sites.set(request, callSite())),
    listen("undici:client:sendHeaders", ({ request, socket }) => note(socket, request.method, request.path, sites.get(request) ?? [])),
  ];
}

/**
 * Has `observe` called with what a function returns.
 * @template Result
 * @param {object} owner
 * @param {string} name
 * @param {(result: Result) => void} observe
 */
function after(owner, name, observe) {
  const safely = quiet(observe);
  /** @type {ProxyHandler<(...args: unknown[]) => Result>} */
  const handler = {
    apply(real, self, args) {
      const result = Reflect.apply(real, self, args);
      safely(result);
      return result;
    },
  };
  Reflect.set(owner, name, new Proxy(Reflect.get(owner, name), handler));
}

function watchHTTP() {
  /** @param {import("http").ClientRequest} request */
  const observe = (request) => {
    const site = callSite();
    request.prependOnceListener("socket", quiet((socket) => note(socket, request.method, request.path, site)));
  };
  for (const library of [require("http"), require("https")]) {
    after(library, "request", observe);
    after(library, "get", observe);
  }
}

function watchHTTP2() {
  after(require("http2"), "connect", (/** @type {import("http2").ClientHttp2Session} */ session) => {
    after(session, "request", (/** @type {import("http2").ClientHttp2Stream} */ stream) => {
      const site = callSite();
      const write = quiet(() => note(session.socket, String(stream.sentHeaders[":method"]), String(stream.sentHeaders[":path"]), site));
      if (session.connecting) session.prependOnceListener("connect", write);
      else write();
    });
  });
}

// Node hangs up on a certificate that it distrusts without a word, as it would on a spare connection.
function watchTLS() {
  after(require("tls"), "connect", (/** @type {import("tls").TLSSocket} */ socket) => {
    const check = () => {
      const name = Reflect.get(socket, "servername") || Reflect.get(socket, "_host") || socket.remoteAddress;
      if (Reflect.get(socket, "_rejectUnauthorized") && Reflect.get(socket, "ssl").verifyError()) writeNote(["rejected", name]);
    };
    socket.prependOnceListener("secure", quiet(check));
  });
}

exports.install = () => {
  if (!notes) return;
  for (const watch of [watchUndici, watchHTTP, watchHTTP2, watchTLS]) quiet(watch)();
  require("module").syncBuiltinESMExports();
};
