// Turns a browser's stack, which counts lines of compiled code, into one that names the lines as written.

import { SourceMap } from "node:module";
import { get } from "./site.mjs";

const POSITION = /(http:\/\/localhost\/[^\s]*?):(\d+):(\d+)(?=\)?$)/m;
const INLINE_MAP = /\/\/# sourceMappingURL=data:application\/json;(?:charset=utf-8;)?base64,(\S+)\s*$/;
const MAX_FRAMES = 8;
const MAX_PACKAGE_FRAMES = 3;

/** @type {Map<string, Promise<SourceMap | undefined>>} */
const maps = new Map();

/** @param {string} exception @param {number} deadline */
export async function withOriginalLines(exception, deadline) {
  const [headline, ...frames] = exception.split("\n    at ");
  const telling = frames.filter((frame, index) => index < MAX_PACKAGE_FRAMES || !frame.includes("/node_modules/"));
  const mapped = await Promise.all(telling.slice(0, MAX_FRAMES).map((frame) => mapFrame(frame, deadline)));
  return [headline, ...mapped].join("\n    at ");
}

/** @param {string} frame @param {number} deadline */
async function mapFrame(frame, deadline) {
  const [position, address, line, column] = frame.match(POSITION) ?? [];
  if (!position || address.includes("/node_modules/") || !URL.canParse(address)) return frame;
  if (!maps.has(address)) maps.set(address, fetchMap(new URL(address), deadline));
  const entry = (await maps.get(address))?.findEntry(Number(line) - 1, Number(column) - 1);
  // Stamps shift columns, so only the line is given.
  const original = entry && "originalLine" in entry ? entry.originalLine + 1 : line;
  return frame.replace(position, () => `${address.split("?")[0]}:${original}`);
}

/** @param {URL} url @param {number} deadline */
async function fetchMap(url, deadline) {
  const encoded = (await get(url, "script", deadline))?.body.match(INLINE_MAP)?.[1];
  try {
    return encoded ? new SourceMap(JSON.parse(Buffer.from(encoded, "base64").toString())) : undefined;
  } catch {
    return undefined;
  }
}
