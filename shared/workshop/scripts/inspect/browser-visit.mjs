import { setTimeout as sleep } from "node:timers/promises";
import { isSitesFault } from "./blame.mjs";
import { PageLoad } from "./page-load.mjs";
import { isCutShort, ORIGIN } from "./site.mjs";
import { Tab } from "./tab.mjs";

const POLL_MS = 25;
const QUIET_MS = 250;
/** A page that polls or streams is never quiet, so data and images get only this long once it has loaded. */
const BUSY_MS = 2_500;
const HANG_MS = 8_000;
/** Less than this proves no hang, only that time ran out. */
const LEAST_HANG_MS = 4_000;
/** For links and the screenshot, when loading has taken all of its time. */
const LAST_LOOK_MS = 4_000;
const MAX_RELOADS = 4;

/** @typedef {import("./report.mjs").Visit} Visit */

/**
 * @param {import("./browser.mjs").Browser} browser
 * @param {string} page
 * @param {import("./tab.mjs").Screen | null} screen
 * @param {number} deadline
 * @returns {Promise<Visit>}
 */
export async function visitInBrowser(browser, page, screen, deadline) {
  const tab = await Tab.open(browser, screen, deadline + LAST_LOOK_MS);
  const bodies = await tab.keepStylesheetErrors();
  const { load, problem } = await loadUntilSettled(tab, page, deadline);
  if (!browser.isRunning) throw new Error("Chromium ended while a page was loading.");

  /** @type {Visit["failures"]} */
  const failures = load.failures.map((failure) => ({ ...failure, body: bodies.get(failure.url.href) }));
  const exceptions = [...load.exceptions.values()].filter((text) => isSitesFault(text, load));
  /** @type {Visit} */
  const visit = { page, links: [], failures, exceptions, problem };
  if (!problem && !load.hasLeftSite) {
    const { requestId, url, status } = load.document ?? {};
    /** @type {{ body: string } | undefined} */
    const source = await tab.ask("Network.getResponseBody", { requestId });
    if (url && status === 200 && isCutShort(source?.body ?? "")) failures.push({ url, kind: "page", status: 500 });
    visit.links = await tab.links();
    if (screen) visit.screenshot = await tab.screenshot(screen);
  }
  tab.close();
  return visit;
}

/**
 * @param {Tab} tab
 * @param {string} page
 * @param {number} deadline
 * @returns {Promise<{ load: PageLoad, problem?: string }>}
 */
async function loadUntilSettled(tab, page, deadline) {
  let load = new PageLoad(tab.mainFrameId);
  let reloads = 0;
  /** @type {number | undefined} */
  let loadedAt;
  tab.onEvent((method, params) => {
    // Only the last document counts: the dev server reloads the page when it has bundled new dependencies.
    if (method === "Network.requestWillBeSent" && startsDocument(params, tab.mainFrameId)) {
      load = new PageLoad(tab.mainFrameId);
      loadedAt = undefined;
      reloads++;
    }
    load.record(method, params);
  });
  void tab.ask("Page.navigate", { url: ORIGIN + page });

  while (performance.now() < deadline) {
    await sleep(POLL_MS);
    if (load.hasCrashed)
      return { load, problem: "The page crashed the browser's tab, perhaps by using up its memory." };
    if (load.hasLeftSite) return { load };
    if (load.document?.status === undefined && !load.isLoaded) continue;

    const [asked, askedAt] = [load, performance.now()];
    const patience = Math.min(HANG_MS, deadline - askedAt);
    // Commands also wait while a navigation does.
    if (!(await tab.responds(patience)) && asked === load && !load.hasCrashed && patience > LEAST_HANG_MS) {
      return { load, problem: "The page stopped responding. One of its scripts is probably in an endless loop." };
    }
    if (!load.isLoaded) continue;

    loadedAt ??= performance.now();
    if (!isSettled(load, askedAt, loadedAt)) continue;
    if (!load.isOutdated || reloads > MAX_RELOADS) return { load };
    load.isLoaded = false;
    void tab.ask("Page.reload");
  }
  const isUnanswered = load.document?.status === undefined && reloads <= 1;
  return { load, problem: isUnanswered ? "The server did not answer for this page." : undefined };
}

/** @param {import("./page-load.mjs").RequestEvent} event @param {string} mainFrameId */
function startsDocument({ type, frameId }, mainFrameId) {
  return type === "Document" && frameId === mainFrameId;
}

/** @param {PageLoad} load @param {number} now @param {number} loadedAt */
function isSettled({ pending, lastActivity }, now, loadedAt) {
  if (pending.size === 0 && now - lastActivity > QUIET_MS) return true;
  return now - loadedAt > BUSY_MS && ![...pending.values()].some(({ kind }) => kind);
}
