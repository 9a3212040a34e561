// Loads pages of the site behind the socket, and writes down what is broken.

import { writeFileSync } from "node:fs";
import { Browser } from "./inspect/browser.mjs";
import { visitInBrowser } from "./inspect/browser-visit.mjs";
import { visitOverHttp } from "./inspect/http-visit.mjs";
import { report } from "./inspect/report.mjs";
import { pageOf, siteUrl } from "./inspect/site.mjs";

const PAGES_AT_ONCE = 3;
/** Times from the start of this process. */
const LAST_START_MS = 22_000;
const LOADING_ENDS_MS = 30_000;
const EXPLAINING_ENDS_MS = 37_000;
const NOT_A_PAGE = /\.(?!html?$)[a-z][a-z\d]{1,4}$/i;

/** @typedef {import("./inspect/report.mjs").Visit} Visit */

/** @type {{ pages: string[], followLinks: number, screenshot: import("./inspect/tab.mjs").Screen | null }} */
const inspection = JSON.parse(process.env.INSPECTION ?? "");
const requested = inspection.pages.flatMap((page) => siteUrl(page) ?? []).map(pageOf);
const pages = [...new Set(requested)];
const browser = process.env.CHROMIUM ? await Browser.launch(process.env.CHROMIUM) : undefined;

/** @type {Map<string, Visit>} */
const visits = new Map();
let started = 0;

/** @param {typeof inspection.screenshot} screen */
async function visitNext(screen) {
  const page = pages[started++];
  const visit = await (browser
    ? visitInBrowser(browser, page, screen, LOADING_ENDS_MS)
    : visitOverHttp(page, LOADING_ENDS_MS));
  visits.set(page, visit);
  return visit;
}

async function visitRemaining() {
  while (started < pages.length && performance.now() < LAST_START_MS) await visitNext(null);
}

/** @param {string[]} links */
function furtherPages(links) {
  const urls = links.flatMap((link) => siteUrl(link) ?? []).filter((url) => !NOT_A_PAGE.test(url.pathname));
  // A fragment is a place in a page, unless it is a router's.
  const found = urls.map((url) => (url.hash.startsWith("#/") ? pageOf(url) : url.pathname + url.search));
  return [...new Set(found)].filter((page) => !pages.includes(page)).slice(0, inspection.followLinks);
}

// The first page goes alone: it has the links, and fills the server's and the browser's caches for the others.
if (pages.length > 0) {
  const { links, screenshot } = await visitNext(inspection.screenshot);
  if (screenshot) writeFileSync("screenshot.jpg", screenshot);
  pages.push(...furtherPages(links));
}
await Promise.all(Array.from({ length: PAGES_AT_ONCE }, visitRemaining));
browser?.close();

const inOrder = pages.flatMap((page) => visits.get(page) ?? []);
writeFileSync("result.json", JSON.stringify(await report(inOrder, EXPLAINING_ENDS_MS)));
process.exit(0);
