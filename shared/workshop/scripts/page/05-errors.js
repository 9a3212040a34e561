const ERRORS_PER_SECOND = 10;
const hasRoomForError = rateLimit(ERRORS_PER_SECOND);

/** @param {string} message */
function reportPageError(message) {
  if (hasRoomForError()) tellEditor({ plait: "error", message: readable(message), page: currentPage() });
}

/** @param {Event} event */
function onErrorEvent(event) {
  if (event instanceof ErrorEvent) {
    // Neither says anything about the site: one is another origin's, and the other is harmless.
    if (!event.error && /^(?:Script error|ResizeObserver loop)/.test(event.message)) return;
    const text = event.error instanceof Error ? describeValue(event.error) : event.message;
    const hasPlace = !event.filename || text.includes(event.filename);
    return reportPageError(hasPlace ? text : `${text}\n    at ${event.filename}:${event.lineno}:${event.colno}`);
  }
  const { target } = event;
  if (target instanceof HTMLScriptElement && target.src && ownUrl(target.src)) {
    const imports = target.type === "module" ? ", or a module that it imports," : "";
    reportPageError(`The script ${target.src}${imports} failed to load.`);
  } else if (target instanceof HTMLLinkElement && target.relList.contains("stylesheet") && ownUrl(target.href)) {
    reportPageError(`The stylesheet ${target.href} failed to load.`);
  }
}

/** Vite's overlay, and the one that Astro puts in its place. */
function reportOverlays() {
  const reported = new WeakSet();
  const look = () => {
    if (!document.body) return;
    // Routers may replace the body.
    observer.observe(document.body, { childList: true });
    const root = document.querySelector("body > vite-error-overlay")?.shadowRoot;
    if (!root || reported.has(root)) return;
    reported.add(root);
    const parts = [".message-body, #message-content", ".file, #code h2", ".frame"].map((selector) => {
      const part = root.querySelector(selector);
      return part?.getAttribute("title") || part?.textContent?.trim();
    });
    reportPageError(parts.filter(Boolean).join("\n"));
  };
  const observer = new MutationObserver(look);
  observer.observe(document.documentElement, { childList: true });
}

if (isFramed) {
  // A failed load does not bubble.
  addEventListener("error", onErrorEvent, true);
  addEventListener("unhandledrejection", ({ reason }) => {
    reportPageError(`Unhandled rejection: ${describeValue(reason)}`);
  });
  reportOverlays();
}
