// Tells the site's server from whatever else its script starts: an API, a debugger, a reload socket.

import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { connect } from "../relay.mjs";
import { listeners } from "./listeners.mjs";

const POLL_MS = 25;
const SLOW_POLL_MS = 1_000;
/** How long a port that serves no page waits for one that does. */
const DOUBT_MS = 1_500;
const RESTART_MS = 15_000;
const UPGRADE_REQUIRED = 426;

/** @typedef {import("./listeners.mjs").Address} Address */
/** @typedef {{ address: Address, since: number, answer: "awaited" | "none" | "other" | "page" }} Candidate */

export class ServerFinder {
  /** @type {Map<string, Candidate>} */
  #candidates = new Map();
  /** Ports named in the script's output. @type {Set<number>} */
  #announced = new Set();
  /** @type {Candidate | undefined} */
  #chosen;
  /** @type {Promise<Candidate> | undefined} */
  #search;

  constructor() {
    // A slower process may yet open a better port.
    setInterval(() => this.#chosen && !this.#isCertain(this.#chosen) && this.#choose(), SLOW_POLL_MS);
  }

  /** @param {string} text */
  readOutput(text) {
    const addresses = /http:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d+)/g;
    for (const [, port] of stripVTControlCharacters(text).matchAll(addresses)) this.#announced.add(Number(port));
  }

  /** Waits until there is a server. */
  async find() {
    return this.#chosen ?? (this.#search ??= this.#poll().finally(() => (this.#search = undefined)));
  }

  /** Connects to the server, waiting for it if it is restarting. */
  async connect() {
    const deadline = Date.now() + RESTART_MS;
    while (Date.now() < deadline) {
      const server = this.#chosen ?? (await Promise.race([this.find(), sleep(deadline - Date.now())]));
      if (!server) break;
      try {
        return await connect(server.address);
      } catch {
        if (this.#chosen === server) this.#chosen = undefined;
        await sleep(POLL_MS);
      }
    }
    throw new Error("The server did not come back.");
  }

  async #poll() {
    const start = Date.now();
    for (;;) {
      const chosen = this.#choose(start);
      if (chosen) return chosen;
      await sleep(POLL_MS);
    }
  }

  #choose(searchStart = 0) {
    this.#refresh();
    const [best] = [...this.#candidates.values()]
      .filter((candidate) => this.#rank(candidate) > 0)
      .sort((a, b) => this.#rank(b) - this.#rank(a));
    if (best && (best.answer === "page" || Date.now() - Math.max(best.since, searchStart) > DOUBT_MS)) {
      this.#chosen = best;
    }
    return this.#chosen;
  }

  #refresh() {
    const open = listeners();
    for (const inode of this.#candidates.keys()) if (!open.has(inode)) this.#candidates.delete(inode);
    for (const [inode, address] of open) {
      if (this.#candidates.has(inode)) continue;
      /** @type {Candidate} */
      const candidate = { address, since: Date.now(), answer: "awaited" };
      this.#candidates.set(inode, candidate);
      void probe(address).then((answer) => {
        candidate.answer = answer;
        // It may only have been too early to ask.
        if (answer === "none") setTimeout(() => this.#candidates.delete(inode), SLOW_POLL_MS);
      });
    }
  }

  /** @param {Candidate} candidate */
  #rank({ address, answer }) {
    if (answer === "none") return 0;
    return { awaited: 0, other: 1, page: 4 }[answer] + (this.#announced.has(address.port) ? 2 : 0);
  }

  /** @param {Candidate} candidate */
  #isCertain({ address, answer }) {
    return answer === "page" && (this.#announced.size === 0 || this.#announced.has(address.port));
  }
}

/**
 * @param {Address} address
 * @returns {Promise<Candidate["answer"]>}
 */
function probe(address) {
  return new Promise((resolve) => {
    const headers = { host: "localhost", accept: "text/html" };
    const request = http.get({ ...address, headers, agent: false }, (response) => {
      const status = response.statusCode ?? 0;
      const isPage = status < 400 && (status >= 300 || response.headers["content-type"]?.includes("text/html"));
      response.resume();
      resolve(status === UPGRADE_REQUIRED ? "none" : isPage ? "page" : "other");
    });
    request.on("error", () => resolve("none"));
  });
}
