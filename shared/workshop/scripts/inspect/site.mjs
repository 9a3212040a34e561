// Requests to the site's server.

import http from "node:http";
import { SITE_SOCKET } from "../relay.mjs";

export const ORIGIN = "http://localhost";
const MAX_BODY_BYTES = 16 << 20;

/** @typedef {"page" | "script" | "stylesheet"} Kind */
/** @typedef {{ status: number, statusText: string, type: string, location?: string, body: string }} Answer */

/** @type {Record<Kind, http.OutgoingHttpHeaders>} */
const HEADERS = {
  page: { accept: "text/html,*/*", "sec-fetch-dest": "document" },
  script: { accept: "*/*", "sec-fetch-dest": "script" },
  stylesheet: { accept: "text/css,*/*", "sec-fetch-dest": "style" },
};

const agent = new http.Agent({ keepAlive: true, maxSockets: 16 });

/**
 * The address as a URL, if it is one of the site's.
 * @param {string} address
 * @param {string | URL} base
 */
export function siteUrl(address, base = ORIGIN) {
  const url = URL.canParse(address, String(base)) ? new URL(address, base) : undefined;
  return url?.origin === ORIGIN && url.protocol === "http:" ? url : undefined;
}

/** @param {URL} url */
export function pageOf(url) {
  return url.pathname + url.search + url.hash;
}

/** @param {number} deadline A time on the clock of `performance.now`. */
export function signalAt(deadline) {
  return AbortSignal.timeout(Math.max(0, Math.ceil(deadline - performance.now())));
}

/**
 * @param {URL} url
 * @param {Kind} kind
 * @param {number} deadline
 * @returns {Promise<Answer | undefined>} Nothing if the server did not answer in full.
 */
export function get(url, kind, deadline) {
  const path = url.pathname + url.search;
  const headers = { host: "localhost", ...HEADERS[kind] };
  return new Promise((resolve) => {
    const request = http.get({ socketPath: SITE_SOCKET, path, headers, agent, signal: signalAt(deadline) });
    request.on("error", () => resolve(undefined));
    request.on("response", (response) => read(response).then(resolve, () => resolve(undefined)));
  });
}

/** @param {http.IncomingMessage} response */
async function read(response) {
  const chunks = [];
  let length = 0;
  for await (const chunk of response) {
    chunks.push(chunk);
    if ((length += chunk.length) > MAX_BODY_BYTES) break;
  }
  return {
    status: response.statusCode ?? 0,
    statusText: response.statusMessage ?? "",
    type: response.headers["content-type"] ?? "",
    location: response.headers.location,
    body: Buffer.concat(chunks).toString(),
  };
}

/**
 * Vite's answer for a dependency that it has just bundled anew. Loading the page again mends it.
 * @param {URL} url
 * @param {{ status: number, statusText: string }} answer
 */
export function isOutdated(url, { status, statusText }) {
  if (status === 404) return url.pathname.includes("/node_modules/.vite/");
  return status === 504 && /^Outdated|Optimize/i.test(statusText);
}

/**
 * @param {Kind} kind
 * @param {{ status: number, type: string }} answer
 */
export function isFailure(kind, { status, type }) {
  // A single-page site answers for a missing file with its page.
  return kind === "page" ? status >= 500 : status >= 400 || type.startsWith("text/html");
}

/**
 * When rendering fails after the status has gone out, Astro ends the page with a script that shows the error.
 * @param {string} html
 */
export function isCutShort(html) {
  return html.endsWith('<script type="module" src="/@vite/client"></script>') && !html.includes("</html>");
}
