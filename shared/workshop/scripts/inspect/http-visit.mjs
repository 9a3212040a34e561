// Without a browser: a page, its scripts and styles, and what the scripts import.

import { get, isCutShort, isFailure, isOutdated, ORIGIN, siteUrl } from "./site.mjs";

const MAX_REDIRECTS = 5;
const MAX_FILES = 2_000;
const IMPORT = /(?:^|;)\s*(?:import|export)\s*(?:[\w$*,\s{}]*?\bfrom\s*)?["'](\.{0,2}\/[^"'\n]+)["']/gm;
const TAG = /<!--.*?-->|<(script|style|textarea)\b([^>]*)>(.*?)<\/\1\s*>|<(a|link|base)\s([^>]*)>/gis;
const ATTRIBUTE = /([\w-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+)))?/g;

/**
 * @param {string} page
 * @param {number} deadline
 */
export async function visitOverHttp(page, deadline) {
  /** @type {import("./report.mjs").Visit} */
  const visit = { page, links: [], failures: [], exceptions: [] };
  const { url, answer } = await follow(new URL(ORIGIN + page), "page", deadline);
  if (!answer) return { ...visit, problem: "The server did not answer for this page." };
  if (isFailure("page", answer) || isCutShort(answer.body)) {
    return { ...visit, failures: [{ url, kind: /** @type {const} */ ("page"), status: Math.max(answer.status, 500) }] };
  }
  if (!answer.type.includes("html")) return visit;

  const seen = new Set();
  /** @param {URL | undefined} file @param {"script" | "stylesheet"} kind @returns {Promise<unknown>} */
  async function check(file, kind) {
    if (!file || seen.has(file.href) || seen.size >= MAX_FILES) return;
    seen.add(file.href);
    // Packages are large, and not what an edit breaks.
    if (/\/node_modules\/(?:\.vite|vite)\//.test(file.pathname)) return;
    const { url: base, answer: found } = await follow(file, kind, deadline);
    if (!found || isOutdated(file, found) || found.location) return;
    if (isFailure(kind, found)) return visit.failures.push({ url: file, kind, status: found.status, body: found.body });
    return kind === "script" && checkImports(found.body, base);
  }
  /** @param {string} code @param {URL} base */
  function checkImports(code, base) {
    const statements = code.replace(/^\s*\/\*.*?\*\//gms, "").matchAll(IMPORT);
    return Promise.all([...statements].map(([, specifier]) => check(siteUrl(specifier, base), "script")));
  }

  const checks = [];
  let base = url;
  for (const { name, attributes, content } of tags(answer.body)) {
    const { src, href, rel, type = "" } = attributes;
    const target = href === undefined ? undefined : siteUrl(href, base);
    if (name === "base") base = target ?? base;
    if (name === "a" && target && !("download" in attributes)) visit.links.push(target.href);
    if (name === "link" && rel === "stylesheet") checks.push(check(target, "stylesheet"));
    if (name !== "script" || !/^$|module|javascript/.test(type)) continue;
    if (src) checks.push(check(siteUrl(src, base), "script"));
    else if (type === "module") checks.push(checkImports(content, base));
  }
  await Promise.all(checks);
  return visit;
}

/** @param {URL} url @param {import("./site.mjs").Kind} kind @param {number} deadline */
async function follow(url, kind, deadline) {
  for (let redirects = 0; ; redirects++) {
    const answer = await get(url, kind, deadline);
    const next = answer?.location && redirects < MAX_REDIRECTS && siteUrl(answer.location, url);
    if (!next) return { url, answer };
    url = next;
  }
}

/** @param {string} html */
function tags(html) {
  return [...html.matchAll(TAG)].map((tag) => {
    const pairs = [...(tag[2] ?? tag[5] ?? "").matchAll(ATTRIBUTE)];
    const attributes = Object.fromEntries(
      pairs.map(([, name, ...values]) => [name.toLowerCase(), values.join("").replaceAll("&amp;", "&")]),
    );
    return { name: (tag[1] ?? tag[4])?.toLowerCase(), attributes, content: tag[3] ?? "" };
  });
}
