// What a tab's events say about the document that it holds.

import { isFailure, isOutdated, siteUrl } from "./site.mjs";

const MAX_EXCEPTIONS = 50;
/** How frameworks log an error that they caught while rendering. */
const RENDER_FAILURE = /The above error occurred|caught the following error|Error hydrating/;

/** @type {Record<string, import("./site.mjs").Kind | undefined>} */
const KINDS = { Script: "script", Stylesheet: "stylesheet" };

/**
 * @typedef {{ subtype?: string, description?: string, value?: unknown, preview?: Preview }} RemoteValue
 * @typedef {{ properties: { name: string, value?: string }[] }} Preview
 * @typedef {{ text: string, url?: string, lineNumber: number, columnNumber: number, exception?: RemoteValue }} Thrown
 * @typedef {{ requestId: string, frameId?: string, type: string, request: { url: string } }} RequestEvent
 * @typedef {{ requestId: string, response: { status: number, statusText: string, mimeType: string } }} ResponseEvent
 * @typedef {{ url: URL, kind: import("./site.mjs").Kind | undefined }} SiteRequest
 */

export class PageLoad {
  isLoaded = false;
  isOutdated = false;
  hasCrashed = false;
  hasLeftSite = false;
  lastActivity = performance.now();
  /** @type {{ requestId: string, url: URL, status?: number } | undefined} */
  document;
  /** @type {Map<string, SiteRequest>} */
  pending = new Map();
  /** @type {import("./report.mjs").Failure[]} */
  failures = [];
  /** By the browser's id, with which it takes back a rejection that is handled late. @type {Map<unknown, string>} */
  exceptions = new Map();
  /** Requests to other hosts, all of which fail. @type {{ url: string, isScript: boolean }[]} */
  unreachable = [];
  #frameId;

  /** @param {string} frameId */
  constructor(frameId) {
    this.#frameId = frameId;
  }

  /** @param {string} method @param {never} params */
  record(method, params) {
    this.#handlers[method]?.(params);
  }

  /** @type {Record<string, ((params: never) => unknown) | undefined>} */
  #handlers = {
    "Inspector.targetCrashed": () => (this.hasCrashed = true),

    "Page.frameStoppedLoading": (/** @type {{ frameId: string }} */ { frameId }) => {
      if (frameId !== this.#frameId || !this.document || this.pending.has(this.document.requestId)) return;
      this.isLoaded = true;
      this.lastActivity = performance.now();
    },

    "Network.requestWillBeSent": (/** @type {RequestEvent} */ { requestId, frameId, type, request }) => {
      const url = siteUrl(request.url);
      if (!url) {
        this.#finish(requestId);
        if (type === "Document" && frameId === this.#frameId) this.hasLeftSite = true;
        if (request.url.startsWith("http")) this.unreachable.push({ url: request.url, isScript: type === "Script" });
      } else if (type === "Document" && frameId === this.#frameId) {
        this.document = { requestId, url };
        this.pending.set(requestId, { url, kind: "page" });
      } else if (type !== "EventSource" && type !== "Media") {
        this.pending.set(requestId, { url, kind: KINDS[type] });
      }
    },

    "Network.responseReceived": (/** @type {ResponseEvent} */ { requestId, response }) => {
      const { url, kind } = this.pending.get(requestId) ?? {};
      if (!url || !kind) return;
      if (requestId === this.document?.requestId) this.document.status = response.status;
      if (isOutdated(url, response)) this.isOutdated = true;
      else if (isFailure(kind, { status: response.status, type: response.mimeType })) {
        this.failures.push({ url, kind, status: response.status });
      }
    },

    "Network.loadingFinished": (/** @type {{ requestId: string }} */ { requestId }) => this.#finish(requestId),

    "Network.loadingFailed": (/** @type {{ requestId: string, errorText: string }} */ { requestId, errorText }) => {
      const { url, kind } = this.pending.get(requestId) ?? {};
      const isDropped = /ERR_(?:EMPTY|CONNECTION|INCOMPLETE|SOCKET|TOO_MANY_REDIRECTS)/.test(errorText);
      if (url && kind && isDropped) this.failures.push({ url, kind, reason: errorText });
      this.#finish(requestId);
    },

    "Runtime.exceptionThrown": (/** @type {{ exceptionDetails: Thrown & { exceptionId: number } }} */ event) => {
      this.#addException(event.exceptionDetails.exceptionId, describeThrown(event.exceptionDetails));
    },

    "Runtime.exceptionRevoked": (/** @type {{ exceptionId: number }} */ { exceptionId }) => {
      this.exceptions.delete(exceptionId);
    },

    "Runtime.consoleAPICalled": (/** @type {{ type: string, args: RemoteValue[] }} */ { type, args }) => {
      const error = type === "error" && args.find(({ subtype }) => subtype === "error");
      if (error && args.some((value) => RENDER_FAILURE.test(describe(value)))) {
        this.#addException(Symbol(), describe(error));
      }
    },
  };

  /** @param {string} requestId */
  #finish(requestId) {
    if (this.pending.delete(requestId)) this.lastActivity = performance.now();
  }

  /** @param {unknown} id @param {string} text */
  #addException(id, text) {
    if (this.exceptions.size < MAX_EXCEPTIONS) this.exceptions.set(id, text);
  }
}

/** @param {Thrown} thrown */
function describeThrown({ text, exception, url, lineNumber, columnNumber }) {
  const what = exception?.subtype === "error" ? describe(exception) : `${text} ${exception ? describe(exception) : ""}`;
  // A syntax error has no stack.
  return !url || what.includes("\n    at ") ? what : `${what}\n    at ${url}:${lineNumber + 1}:${columnNumber + 1}`;
}

/** @param {RemoteValue} value */
function describe({ subtype, description, value, preview }) {
  if (!preview || subtype === "error") return description ?? String(value);
  return `${description} {${preview.properties.map((property) => `${property.name}: ${property.value}`).join(", ")}}`;
}
