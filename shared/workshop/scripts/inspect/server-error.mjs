// Finds out why the server failed a request, which a status alone does not say.

import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { SITE_SOCKET } from "../relay.mjs";
import { get, isCutShort, signalAt } from "./site.mjs";

const OPENING_MS = 3_000;
/** When the error comes, counted from the response. Astro waits 200 ms, so a much earlier one is another page's. */
const ASTRO_TIMING = { earliest: 150, latest: 3_000 };
const VITE_TIMING = { earliest: -Infinity, latest: 50 };

/**
 * @typedef {object} ViteError
 * @property {string} message
 * @property {string} [name]
 * @property {string} [id]
 * @property {string} [frame]
 * @property {string} [stack]
 * @property {{ file?: string, line?: number, column?: number }} [loc]
 */

/**
 * @param {import("./report.mjs").Failure} failure
 * @param {number} deadline
 * @returns {Promise<{ error?: ViteError, text?: string }>} The dev server's error, or else the response's text.
 */
export async function askServer(failure, deadline) {
  const { url, kind } = failure;
  const { body = "", status = 0 } = failure.body ? failure : ((await get(url, kind, deadline)) ?? {});
  if (isCutShort(body)) {
    const error = await errorFromSocket(failure, ASTRO_TIMING, deadline);
    return { error: error && withoutMarkup(error) };
  }
  if (status < 500) {
    // As another server's middleware, Vite passes on a file that does not compile as if it were missing.
    const error = await errorFromSocket(failure, VITE_TIMING, deadline);
    return error?.id?.includes(url.pathname) ? { error } : {};
  }
  // Vite's error page builds its overlay from this, and Next's has the error among its data.
  const embedded = body.match(/(?:const error = |new ErrorOverlay\()(\{.*\})|id="__NEXT_DATA__"[^>]*>(\{.*?\})<\//);
  const error = embedded && (parse(embedded[1]) ?? parse(embedded[2])?.err);
  if (typeof error?.message === "string") return { error };
  const text = body.replace(/<(script|style)\b.*?<\/\1>|<[^>]*>/gis, " ");
  return { text: text.replace(/\s+/g, " ").trim().slice(0, 300) };
}

/** @param {string | undefined} json */
function parse(json) {
  try {
    return JSON.parse(json ?? "");
  } catch {
    return undefined;
  }
}

/**
 * Some errors go only to the hot-reload socket, so this listens there and makes the request again.
 * @param {import("./report.mjs").Failure} failure
 * @param {{ earliest: number, latest: number }} timing
 * @param {number} deadline
 * @returns {Promise<ViteError | undefined>}
 */
async function errorFromSocket({ url, kind }, { earliest, latest }, deadline) {
  const socket = await openReloadSocket(deadline);
  if (!socket) return undefined;
  let answeredAt = Infinity;
  /** @type {Promise<ViteError>} */
  const error = new Promise((resolve) => {
    readMessages(socket, (text) => {
      const message = parse(text);
      if (message?.type === "error" && performance.now() - answeredAt >= earliest) resolve(message.err);
    });
  });
  await get(url, kind, deadline);
  answeredAt = performance.now();
  const patience = Math.max(0, Math.min(latest, deadline - answeredAt));
  return Promise.race([error, sleep(patience, undefined)]).finally(() => socket.destroy());
}

/** Astro writes the message as HTML, for its overlay. @param {ViteError} error */
function withoutMarkup(error) {
  /** @type {Record<string, string>} */
  const entities = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'" };
  const text = String(error.message)
    .replace(/<\/?code>/g, "`")
    .replace(/<\/?(?:a|b)\b[^>]*>/g, "");
  return { ...error, message: text.replace(/&#?\w+;/g, (entity) => entities[entity] ?? entity) };
}

/** @param {number} deadline @returns {Promise<import("node:stream").Duplex | undefined>} */
function openReloadSocket(deadline) {
  const headers = {
    host: "localhost",
    connection: "Upgrade",
    upgrade: "websocket",
    "sec-websocket-version": "13",
    "sec-websocket-key": Buffer.alloc(16).toString("base64"),
    "sec-websocket-protocol": "vite-hmr",
  };
  const signal = signalAt(Math.min(deadline, performance.now() + OPENING_MS));
  return new Promise((resolve) => {
    const request = http.get({ socketPath: SITE_SOCKET, headers, signal, agent: false });
    request.on("error", () => resolve(undefined)).on("response", () => resolve(undefined));
    request.on("upgrade", (_, socket, head) => {
      socket.on("error", () => socket.destroy()).unshift(head);
      resolve(socket);
    });
  });
}

/**
 * Vite sends each message as one unmasked WebSocket frame.
 * @param {import("node:stream").Duplex} socket
 * @param {(text: string) => void} onMessage
 */
function readMessages(socket, onMessage) {
  let bytes = Buffer.alloc(0);
  socket.on("data", (chunk) => {
    bytes = Buffer.concat([bytes, chunk]);
    while (bytes.length >= 2) {
      const short = bytes[1] & 0x7f;
      const start = short === 127 ? 10 : short === 126 ? 4 : 2;
      if (bytes.length < start) return;
      const length = short === 127 ? bytes.readUInt32BE(6) : short === 126 ? bytes.readUInt16BE(2) : short;
      if (bytes.length < start + length) return;
      onMessage(bytes.toString("utf8", start, start + length));
      bytes = bytes.subarray(start + length);
    }
  });
}
