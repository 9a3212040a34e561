import { isServerOffline } from "./blame.mjs";
import { askServer } from "./server-error.mjs";
import { withOriginalLines } from "./stack.mjs";
import { keyOf, tidy } from "./wording.mjs";

const MAX_ERRORS = 20;

/**
 * @typedef {{ url: URL, kind: import("./site.mjs").Kind, status?: number, reason?: string, body?: string }} Failure
 * @typedef {{ message: string, key: string }} Finding
 *
 * @typedef {object} Visit
 * @property {string} page
 * @property {string[]} links
 * @property {Failure[]} failures Requests that the page cannot do without.
 * @property {string[]} exceptions With their stacks.
 * @property {string} [problem] What kept the page from loading at all.
 * @property {Buffer} [screenshot]
 */

/**
 * Lists each error once, under the first page that has it.
 * @param {Visit[]} visits
 * @param {number} deadline
 */
export async function report(visits, deadline) {
  /** @type {Map<string, Finding & { page: string }>} */
  const errors = new Map();
  for await (const { message, page, key } of findings(visits, deadline)) {
    if (!errors.has(key)) errors.set(key, { message: tidy(message), page, key });
    if (errors.size === MAX_ERRORS) break;
  }
  return { pages: visits.map(({ page }) => page), errors: [...errors.values()] };
}

/** @param {Visit[]} visits @param {number} deadline */
async function* findings(visits, deadline) {
  const explained = new Set();
  for (const { page, failures, exceptions, problem } of visits) {
    if (problem) yield { page, message: problem, key: keyOf(problem) };
    for (const failure of failures.toSorted((a, b) => a.url.href.localeCompare(b.url.href))) {
      if (explained.has(failure.url.href)) continue;
      explained.add(failure.url.href);
      const finding = await explain(failure, deadline);
      if (!isServerOffline(finding.message)) yield { page, ...finding };
    }
    for (const exception of new Set(exceptions)) {
      yield { page, message: await withOriginalLines(exception, deadline), key: keyOf(exception) };
    }
  }
}

/**
 * @param {Failure} failure
 * @param {number} deadline
 * @returns {Promise<Finding>}
 */
async function explain(failure, deadline) {
  const { url, kind, status = 0, reason } = failure;
  const { error, text } = reason ? {} : await askServer(failure, deadline);
  const file = kind === "page" ? "" : url.pathname.slice(1);
  if (error) return describeServerError(error, file);

  const subject = kind === "page" ? "The page" : `The ${kind} ${file}`;
  const cause = reason ?? (status < 400 || status === 404 ? "there is no such file" : `the server answered ${status}`);
  const headline = `${subject} failed to load: ${cause}.`;
  return { message: `${headline}\n${text ?? ""}`, key: keyOf(headline, file) };
}

/** @param {import("./server-error.mjs").ViteError} error @param {string} requested */
function describeServerError({ name, message, id, loc, frame, stack = "" }, requested) {
  const file = (loc?.file ?? id ?? requested).split("?")[0];
  const headline = name && name !== "Error" ? `${name}: ${message}` : message;
  const place = file && `    at ${file}${loc?.line ? `:${loc.line}` : ""}`;
  const ownFrames = stack.split("\n").filter((line) => /^\s+at \S+ .*\/site\/(?!node_modules)/.test(line));
  const parts = [headline.trimEnd(), place, frame && !/\d +[|│]/.test(message) ? frame.trimEnd() : "", ...ownFrames];
  return { message: parts.filter(Boolean).join("\n"), key: keyOf(headline, file) };
}
