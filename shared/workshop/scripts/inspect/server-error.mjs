// Finds out why the server failed a request, which a status alone does not say.

import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { SITE_SOCKET } from "../relay.mjs";
import { get, isCutShort, signalAt } from "./site.mjs";

/** Astro sends the error 200 ms after the response. One that comes much sooner is another request's. */
const EARLIEST_ERROR_MS = 150;
const LATEST_ERROR_MS = 3_000;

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
export async function askServer({ url, kind }, deadline) {
  const { body = "", status = 0 } = (await get(url, kind, deadline)) ?? {};
  if (isCutShort(body)) return { error: await errorFromSocket(url, kind, deadline) };
  if (status < 500) return {};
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
 * Astro tells only the hot-reload socket, so this listens there and makes the request again.
 * @param {URL} url
 * @param {import("./site.mjs").Kind} kind
 * @param {number} deadline
 * @returns {Promise<ViteError | undefined>}
 */
async function errorFromSocket(url, kind, deadline) {
  const socket = await openReloadSocket(deadline);
  if (!socket) return undefined;
  let earliest = Infinity;
  /** @type {Promise<ViteError>} */
  const error = new Promise((resolve) => {
    readMessages(socket, (text) => {
      const message = parse(text);
      if (message?.type === "error" && performance.now() > earliest) resolve(message.err);
    });
  });
  await get(url, kind, deadline);
  earliest = performance.now() + EARLIEST_ERROR_MS;
  return Promise.race([error, sleep(LATEST_ERROR_MS, undefined)]).finally(() => socket.destroy());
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
  const signal = signalAt(Math.min(deadline, performance.now() + LATEST_ERROR_MS));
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
