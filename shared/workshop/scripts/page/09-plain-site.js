// Live updates for a site that has no dev server.

/** @param {string} version */
function followChanges(version) {
  /** @type {EventSource | undefined} */
  let stream;
  /** @type {number | undefined} */
  let retry;
  let applying = Promise.resolve();

  function disconnect() {
    stream?.close();
    clearTimeout(retry);
  }

  function connect() {
    disconnect();
    // A browser has six connections to a host, which tabs in the background must not use up.
    if (document.hidden) return liveness.forgetDoubt();
    liveness.doubt(OPENING_PATIENCE_MS);
    stream = new EventSource(`${location.origin}/__plait/changes?since=${encodeURIComponent(version)}`);
    stream.addEventListener("open", liveness.confirm);
    stream.addEventListener("message", ({ data, lastEventId }) => {
      version = lastEventId || version;
      applying = applying.then(() => applyChanges(JSON.parse(data))).catch(() => location.reload());
    });
    // The browser would not retry after an error status.
    stream.addEventListener("error", () => {
      disconnect();
      liveness.doubt(RETRY_MS + LOST_PATIENCE_MS);
      retry = window.setTimeout(connect, RETRY_MS);
    });
  }

  document.addEventListener("visibilitychange", connect);
  connect();
}

/** @param {string[]} paths */
async function applyChanges(paths) {
  if (paths.length === 0 || !paths.every((path) => path.endsWith(".css"))) return location.reload();
  const changed = new Set(paths.map((path) => path.replace(/^\/?/, "/")));
  const sheets = [...document.styleSheets];
  /** @param {CSSStyleSheet} sheet */
  const isChanged = ({ href }) => changed.has(decodeURIComponent((href && ownUrl(href)?.pathname) ?? ""));

  // An imported sheet has no link to swap, and neither has one that failed to load.
  const links = sheets.filter(isChanged).map((sheet) => sheet.ownerNode);
  if (links.length < changed.size) return location.reload();
  await Promise.all(links.filter((link) => link instanceof HTMLLinkElement).map(swapStylesheet));
  tellEditor({ plait: "updated" });
}

/**
 * The old sheet stays until the new one has loaded, so that the page does not flash.
 * @param {HTMLLinkElement} link
 */
async function swapStylesheet(link) {
  const next = /** @type {HTMLLinkElement} */ (link.cloneNode());
  const url = new URL(link.href);
  url.searchParams.set("t", String(Date.now()));
  next.href = url.href;
  await new Promise((resolve, reject) => {
    next.addEventListener("load", resolve);
    next.addEventListener("error", reject);
    link.after(next);
  });
  link.remove();
}

if (plainVersion !== null) followChanges(plainVersion);
