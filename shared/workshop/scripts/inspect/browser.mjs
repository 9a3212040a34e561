// Headless Chromium, driven over its DevTools pipe.

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, createRelay, SITE_SOCKET } from "../relay.mjs";

const LAUNCH_MS = 15_000;
const FLAGS = [
  "--headless",
  "--remote-debugging-pipe",
  // It is inside a sandbox already, where it cannot make its own.
  "--no-sandbox",
  "--no-first-run",
  "--no-proxy-server",
  "--disable-background-networking",
  "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows",
  "--disable-renderer-backgrounding",
  "--disable-breakpad",
  "--disable-component-update",
  "--disable-component-extensions-with-background-pages",
  "--disable-extensions",
  "--disable-sync",
  // Without WebGL, a page that draws with it would seem broken.
  "--enable-unsafe-swiftshader",
  "--hide-scrollbars",
  "--mute-audio",
  "--no-startup-window",
];

/** @typedef {import("node:stream").Duplex} Pipe */

/** Emits each tab's events under the id of its session, as a method and its parameters. */
export class Browser extends EventEmitter {
  #process;
  #input;
  #lastId = 0;
  /** @type {Map<number, { resolve: (result: never) => void, reject: (error: Error) => void }>} */
  #awaited = new Map();

  /** @param {string} program */
  static async launch(program) {
    const relay = createRelay(() => connect({ path: SITE_SOCKET })).listen(0, "127.0.0.1");
    await once(relay, "listening");
    const { port } = /** @type {import("node:net").AddressInfo} */ (relay.address());
    const browser = new Browser(program, [
      ...FLAGS,
      `--user-data-dir=${mkdtempSync(path.join(tmpdir(), "chromium-"))}`,
      // The site's address has no port, so none gets into a message. Every other name fails at once.
      `--host-resolver-rules=MAP localhost:80 127.0.0.1:${port}, MAP * ~NOTFOUND`,
    ]);
    if (!(await Promise.race([browser.send("Browser.getVersion"), sleep(LAUNCH_MS)]))) {
      throw new Error("Chromium did not start in time.");
    }
    return browser;
  }

  /** @param {string} program @param {string[]} flags */
  constructor(program, flags) {
    super();
    this.#process = spawn(program, flags, { stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"] });
    const errors = /** @type {Pipe} */ (this.#process.stdio[2]);
    const input = /** @type {Pipe} */ (this.#process.stdio[3]);
    const output = /** @type {Pipe} */ (this.#process.stdio[4]);
    this.#input = input;

    let complaint = "";
    errors.on("data", (chunk) => (complaint = (complaint + chunk).slice(-2_000)));
    /** @param {unknown} cause */
    const fail = (cause) => {
      input.destroy();
      for (const { reject } of this.#awaited.values()) reject(new Error(`Chromium ended (${cause}). ${complaint}`));
    };
    this.#process.on("error", fail).on("exit", (code, signal) => fail(signal ?? code));
    for (const pipe of [input, output]) pipe.on("error", fail);

    let partial = "";
    output.setEncoding("utf8").on("data", (/** @type {string} */ chunk) => {
      const messages = chunk.split("\0");
      messages[0] = partial + messages[0];
      partial = messages.pop() ?? "";
      for (const message of messages) this.#receive(message);
    });
  }

  get isRunning() {
    return !this.#input.destroyed;
  }

  /**
   * @template [Result=object]
   * @param {string} method
   * @param {object} [params]
   * @param {string} [sessionId]
   * @returns {Promise<Result>}
   */
  send(method, params = {}, sessionId) {
    return new Promise((resolve, reject) => {
      if (!this.isRunning) return reject(new Error("Chromium has ended."));
      this.#awaited.set(++this.#lastId, { resolve, reject });
      this.#input.write(`${JSON.stringify({ id: this.#lastId, method, params, sessionId })}\0`);
    });
  }

  close() {
    this.#process.kill("SIGKILL");
  }

  /** @param {string} text */
  #receive(text) {
    const { id, result, error, sessionId, method, params } = JSON.parse(text);
    if (method) return void this.emit(sessionId, method, params);
    if (error) this.#awaited.get(id)?.reject(new Error(error.message));
    else this.#awaited.get(id)?.resolve(/** @type {never} */ (result));
    this.#awaited.delete(id);
  }
}
