import { setTimeout as sleep } from "node:timers/promises";

const DEFAULT_SCREEN = { width: 1280, height: 800 };
const MAX_HEIGHT = 4_000;
const JPEG_QUALITY = 70;

/** @typedef {{ width: number, height: number, fullPage: boolean }} Screen */
/** @typedef {{ requestId: string, request: { url: string }, responseStatusCode?: number }} PausedResponse */

/** A tall capture resizes the page, which can start animations again; with this they end at once. */
const HOLD_STILL = `{
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(\`
    *, ::before, ::after { animation-duration: 0s !important; animation-delay: 0s !important;
      transition-duration: 0s !important; transition-delay: 0s !important }
    astro-dev-toolbar { display: none !important }\`);
  document.adoptedStyleSheets.push(sheet);
}`;

/** Brings the page to how a reader would see it after a moment: images loaded, entrances played. */
const AT_REST = `(async () => {
  const images = [...document.images].filter((image) => image.getBoundingClientRect().top < innerHeight);
  for (const image of images) image.loading = "eager";
  const loaded = Promise.allSettled([document.fonts.ready, ...images.map((image) => image.decode())]);
  await Promise.race([loaded, new Promise((resolve) => setTimeout(resolve, 1000))]);
  for (const animation of document.getAnimations()) try { animation.finish() } catch {}
})()`;

/** Shows each part of the page once, for whatever waits to be scrolled to. */
const SCROLL_THROUGH = `(async () => {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  for (let top = 0; top < Math.min(document.documentElement.scrollHeight, ${MAX_HEIGHT}); top += innerHeight * 0.8) {
    scrollTo({ top, behavior: "instant" });
    await frame();
    await frame();
    await ${AT_REST};
  }
  scrollTo({ top: 0, behavior: "instant" });
  await frame();
  await ${AT_REST};
})()`;

export class Tab {
  #browser;
  #targetId;
  #sessionId;
  #deadline;

  /**
   * @param {import("./browser.mjs").Browser} browser
   * @param {Screen | null} screen
   * @param {number} deadline No answer is awaited beyond it.
   */
  static async open(browser, screen, deadline) {
    /** @type {{ targetId: string }} */
    const { targetId } = await browser.send("Target.createTarget", { url: "about:blank", newWindow: true });
    /** @type {{ sessionId: string }} */
    const { sessionId } = await browser.send("Target.attachToTarget", { targetId, flatten: true });
    const tab = new Tab(browser, targetId, sessionId, deadline);
    const { width, height } = screen ?? DEFAULT_SCREEN;
    tab.onEvent((method) => {
      if (method === "Page.javascriptDialogOpening") void tab.ask("Page.handleJavaScriptDialog", { accept: true });
    });
    await Promise.all([
      ...["Page", "Network", "Runtime", "Inspector"].map((domain) => tab.ask(`${domain}.enable`)),
      tab.ask("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false }),
    ]);
    return tab;
  }

  /**
   * @param {import("./browser.mjs").Browser} browser
   * @param {string} targetId
   * @param {string} sessionId
   * @param {number} deadline
   */
  constructor(browser, targetId, sessionId, deadline) {
    this.#deadline = deadline;
    this.#browser = browser;
    this.#targetId = targetId;
    this.#sessionId = sessionId;
  }

  get mainFrameId() {
    return this.#targetId;
  }

  /** @param {(method: string, params: never) => void} listener */
  onEvent(listener) {
    this.#browser.on(this.#sessionId, (method, params) => listener(method, /** @type {never} */ (params)));
  }

  /**
   * A page can hang or leave at any moment, so any command may go unanswered.
   * @template [Result=object]
   * @param {string} method
   * @param {object} [params]
   * @returns {Promise<Result | undefined>}
   */
  ask(method, params, patience = 3_000) {
    /** @type {Promise<Result>} */
    const answer = this.#browser.send(method, params, this.#sessionId);
    const wait = Math.max(0, Math.min(patience, this.#deadline - performance.now()));
    return Promise.race([answer.catch(() => undefined), sleep(wait, undefined)]);
  }

  /** Whether the page's thread gets to a command in time. A refusal is an answer too. @param {number} patience */
  responds(patience) {
    const answer = this.#browser.send("Runtime.evaluate", { expression: "0" }, this.#sessionId);
    return Promise.race([Promise.allSettled([answer]).then(() => true), sleep(Math.max(0, patience), false)]);
  }

  /**
   * Keeps what the server says when a stylesheet fails. The browser drops it, and Tailwind says it only once.
   * @returns {Promise<Map<string, string>>} Response bodies by address, filled as they come.
   */
  async keepStylesheetErrors() {
    const bodies = new Map();
    this.onEvent(async (method, /** @type {PausedResponse} */ { requestId, request, responseStatusCode = 0 }) => {
      if (method !== "Fetch.requestPaused") return;
      /** @type {{ body: string, base64Encoded: boolean } | undefined} */
      const answer = responseStatusCode >= 500 ? await this.ask("Fetch.getResponseBody", { requestId }) : undefined;
      if (answer)
        bodies.set(request.url, Buffer.from(answer.body, answer.base64Encoded ? "base64" : "utf8").toString());
      await this.ask("Fetch.continueRequest", { requestId });
    });
    await this.ask("Fetch.enable", { patterns: [{ resourceType: "Stylesheet", requestStage: "Response" }] });
    return bodies;
  }

  /** @returns {Promise<string[]>} */
  async links() {
    const links = await this.#evaluate(`[...document.querySelectorAll("a[href]:not([download])")].map((a) => a.href)`);
    return Array.isArray(links) ? links.filter((link) => typeof link === "string") : [];
  }

  /** @param {Screen} screen */
  async screenshot({ width, height, fullPage }) {
    await this.#evaluate(HOLD_STILL);
    await this.#evaluate(fullPage ? SCROLL_THROUGH : AT_REST);
    const pageHeight = fullPage ? Number(await this.#evaluate("document.documentElement.scrollHeight")) : 0;
    const clip = { x: 0, y: 0, width, height: Math.min(pageHeight, MAX_HEIGHT), scale: 1 };
    const extent = pageHeight > height ? { clip, captureBeyondViewport: true } : {};
    /** @type {{ data: string } | undefined} */
    const image = await this.ask("Page.captureScreenshot", { format: "jpeg", quality: JPEG_QUALITY, ...extent }, 8_000);
    return image && Buffer.from(image.data, "base64");
  }

  close() {
    this.#browser.removeAllListeners(this.#sessionId);
    this.#browser.send("Target.closeTarget", { targetId: this.#targetId }).catch(() => {});
  }

  /** @param {string} expression */
  async #evaluate(expression) {
    /** @type {{ result: { value?: unknown } } | undefined} */
    const answer = await this.ask("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true });
    return answer?.result.value;
  }
}
