// Adds `data-plait-source="path:line"` to a file's elements, without moving any line.

import path from "node:path";
import { astroTags } from "./astro.mjs";
import { svelteTags, vueTags } from "./components.mjs";
import { htmlTags } from "./html.mjs";
import { jsxTags } from "./jsx.mjs";

const SITE_ROOT = process.env.PLAIT_SITE_ROOT ?? process.cwd();

/**
 * Visible HTML elements only. Other names may belong to a renderer that rejects unknown props, as may `audio` and
 * SVG's `line` and `path` in three.js.
 */
const STAMPED = new Set(
  `a abbr address article aside b bdi bdo blockquote body button canvas caption cite code data dd del details dfn
  dialog div dl dt em embed fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr i iframe img
  input ins kbd label legend li main mark menu meter nav object ol output p picture pre progress q ruby s samp search
  section select small span strong sub summary sup svg table tbody td textarea tfoot th thead time tr u ul var
  video`.split(/\s+/),
);

/**
 * @typedef {{ name: string, start: number }} Tag An opening tag, and the index of its `<`.
 * @typedef {{ vite: typeof import("vite"), traverseHtml?: (...args: unknown[]) => Promise<void> }} Toolchain
 * @typedef {(source: string, file: string, toolchain: Toolchain) => Promise<Tag[]>} TagFinder
 */

/** @type {Record<string, TagFinder>} */
const FINDERS = {
  ".astro": astroTags,
  ".html": htmlTags,
  ".jsx": jsxTags,
  ".svelte": svelteTags,
  ".tsx": jsxTags,
  ".vue": vueTags,
};

/** @param {string} file */
export function isSiteFile(file) {
  return file.startsWith(`${SITE_ROOT}/`) && !file.includes("/node_modules/");
}

/**
 * @param {string} source
 * @param {string} file
 * @param {Toolchain} toolchain
 */
export async function stamp(source, file, toolchain) {
  // A file that does not parse is left for the site's own tools to explain.
  const tags = await FINDERS[path.extname(file)]?.(source, file, toolchain).catch(() => []);
  const name = path.relative(SITE_ROOT, file).replace(/["&<>{}`\\\n\r]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  let stamped = "";
  let copied = 0;
  let line = 1;
  for (const tag of (tags ?? []).sort((a, b) => a.start - b.start)) {
    const end = tag.start + 1 + tag.name.length;
    if (tag.start < copied || !STAMPED.has(tag.name.replace(/^motion\./, ""))) continue;
    // Parsers also report tags that they imply, and Astro's positions can be off.
    if (!source.startsWith(`<${tag.name}`, tag.start) || !/[\s/>]/.test(source.charAt(end))) continue;
    const text = source.slice(copied, end);
    line += text.split("\n").length - 1;
    stamped += `${text} data-plait-source="${name}:${line}"`;
    copied = end;
  }
  return stamped + source.slice(copied);
}
