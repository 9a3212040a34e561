// An error's text as its reader gets it, and the key by which it is known again.

import { stripVTControlCharacters } from "node:util";

const MAX_MESSAGE = 2_000;
const MAX_KEY = 300;
const CODE_FRAME = /^\s*(?:>?\s*\d*\s*[|│┃]|[╭╰─┌└·])/;
const SOURCE_FILE = /([^\s(?]+\.(?:[cm]?[jt]sx?|astro|vue|svelte|mdx?))(?:\?\S*)?:\d+/;

/** @param {string} text */
export function tidy(text) {
  const plain = stripVTControlCharacters(text)
    .replace(/http:\/\/localhost\/(?:@fs(?=\/))?(?=[^\s:])/g, "")
    .replaceAll("http://localhost/", "/")
    .replace(/(?<![\w.-])(?:file:\/\/)?\/site\//g, "")
    .replace(/[?&][tv]=[\da-f]+\b/g, "")
    .replace(/ data-plait-source="[^"]*"/g, "")
    .trim();
  return shorten(plain, MAX_MESSAGE);
}

/**
 * What went wrong and in which file, without anything that another run or an edit elsewhere would change.
 * @param {string} message
 * @param {string} [file] Taken from the stack if not given.
 */
export function keyOf(message, file) {
  const [description, ...frames] = tidy(message).split(/\n\s+at /);
  const lines = description.split("\n").filter((line) => line.trim() && !CODE_FRAME.test(line));
  const ownFrames = frames.filter((frame) => !frame.includes("node_modules/"));
  const place = file ?? ownFrames.map((frame) => frame.match(SOURCE_FILE)?.[1]).find(Boolean) ?? "";
  const what = lines
    .slice(0, 2)
    .join(" ")
    .replace(/\b(?=[a-f-]*\d)[\da-f-]{8,}\b|-[\w-]{8}(?=\.js)/gi, "#")
    .replace(/(?<![a-z_\d])\d+(?:[.:TZ]+\d+)*/gi, "#")
    .replace(/\s+/g, " ");
  return `${shorten(what, MAX_KEY)} @ ${tidy(place)}`;
}

/** @param {string} text @param {number} length */
function shorten(text, length) {
  // Through bytes, so that half of a surrogate pair does not make the JSON unreadable.
  return Buffer.from(text.length > length ? `${text.slice(0, length - 1)}…` : text).toString();
}
