// Leads TCP connections to the proxy, below any HTTP library. retrylint makes each decision.
"use strict";

const net = require("net");

const LOOPBACK = "127.0.0.1";
const router = Number(process.env.RETRYLINT_HOOK_ROUTER);
const realConnect = net.Socket.prototype.connect;

/** @typedef {net.TcpSocketConnectOpts} Options */

/**
 * Reads the arguments of Socket.connect, which Node itself passes as one array.
 * @param {unknown[]} args
 * @returns {{options: Options, listener?: () => void} | undefined} nothing unless they name a TCP port
 */
function tcpArguments(args) {
  const list = Array.isArray(args[0]) ? args[0] : args;
  const [first, second] = list;
  const options = typeof first === "object" ? { ...first } : { port: first, host: typeof second === "string" ? second : undefined };
  const port = Number(options.port);
  if (options.path || !Number.isInteger(port) || port < 1 || port > 65535) return undefined;
  return { options, listener: list.find((arg) => typeof arg === "function") };
}

/**
 * Calls back with the host to ask about, which the program's own lookup may choose.
 * @param {Options} options
 * @param {(host: string) => void} done
 */
function destinationOf({ host, lookup, family }, done) {
  const name = host || "localhost";
  if (!lookup || net.isIP(name)) return done(name);
  lookup(name, { family, all: true }, (error, found) => {
    done((!error && (Array.isArray(found) ? found[0]?.address : found)) || name);
  });
}

/**
 * Calls back with retrylint's answer, which is empty for "go ahead".
 * @param {string} question
 * @param {(answer: string) => void} done
 */
function ask(question, done) {
  let answer = "";
  const link = new net.Socket();
  link.on("data", (data) => (answer += data));
  link.on("error", () => (answer = ""));
  link.on("close", () => done(answer.trim()));
  Reflect.apply(realConnect, link, [{ host: LOOPBACK, port: router }]);
  link.write(question + "\n");
}

/**
 * @this {net.Socket}
 * @param {unknown[]} args
 * @returns {net.Socket}
 */
function connect(...args) {
  const call = tcpArguments(args);
  if (!call) return Reflect.apply(realConnect, this, args);
  const { options, listener } = call;
  const wasDestroyed = this.destroyed;
  if (listener) this.once("connect", listener);
  // This makes writes wait, as they do during a lookup.
  Object.assign(this, { connecting: true });
  destinationOf(options, (host) =>
    ask(`connect ${host} ${options.port}`, (answer) => {
      if (this.destroyed && !wasDestroyed) return;
      if (answer === "unreachable") {
        this.destroy(Object.assign(new Error(`connect ENETUNREACH ${host}:${options.port}`), { code: "ENETUNREACH" }));
        return;
      }
      const diverted = { host: LOOPBACK, port: Number(answer), family: 4, localAddress: undefined };
      try {
        Reflect.apply(realConnect, this, [answer ? { ...options, ...diverted } : options]);
      } catch (error) {
        this.destroy(/** @type {Error} */ (error));
      }
      // TLS over an open socket takes the server's name from here.
      if (answer && options.host && !net.isIP(options.host)) Object.assign(this, { _host: options.host });
    }),
  );
  return this;
}

exports.install = () => {
  if (router) net.Socket.prototype.connect = connect;
};
