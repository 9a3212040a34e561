// The files of this folder are joined in name order inside one function, so they share their top-level names.

const isFramed = window.parent !== window;
const ownScript = document.currentScript;
/** The version that a plain site's page was served at; null under a dev server. */
const plainVersion = ownScript?.getAttribute("data-plain") ?? null;
// A framework that hydrates the whole document expects only its own elements.
ownScript?.remove();

/** @param {{ plait: string } & Record<string, unknown>} message */
function tellEditor(message) {
  // The page's content security policy decides who may be its parent.
  if (isFramed) window.parent.postMessage(message, "*");
}

/**
 * @param {string} name
 * @param {(command: Record<string, unknown>) => void} obey
 */
function onCommand(name, obey) {
  if (!isFramed) return;
  addEventListener("message", ({ source, data }) => {
    if (source === window.parent && data?.plait === name) obey(data);
  });
}

function currentPage() {
  return location.pathname + location.search + location.hash;
}

/** @param {string} address */
function ownUrl(address) {
  try {
    const url = new URL(address, location.href);
    return url.origin === location.origin && url.protocol === location.protocol ? url : undefined;
  } catch {
    return undefined;
  }
}

/** @param {string} text @param {number} length */
function shorten(text, length) {
  // Half of a surrogate pair is not valid text.
  return text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

/** @param {string} html */
function withoutStamps(html) {
  return html.replace(/ data-(?:plait-source|astro-source-file|astro-source-loc|astro-cid-\w+)="[^"]*"/g, "");
}

/**
 * An element of Plait's own, out of reach of the site's styles.
 * @param {string} tag
 * @param {string} css
 */
function createLayer(tag, css) {
  const host = document.createElement(tag);
  const root = host.attachShadow({ mode: "open" });
  const content = root.appendChild(document.createElement("div"));
  // Unlike a style element, this passes a site's content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :host { all: initial !important; display: block !important; position: fixed !important;
      inset: 0 !important; z-index: 2147483647 !important; pointer-events: none !important }
    ${css}`);
  root.adoptedStyleSheets = [sheet];
  return {
    content,
    show() {
      if (!host.isConnected) document.documentElement.append(host);
      // Only the top layer is above a modal dialog.
      if (!("showPopover" in host)) return;
      host.popover = "manual";
      host.togglePopover(true);
    },
    hide: () => host.remove(),
  };
}

// A new document is an update too: whatever was wrong with the last one is past.
tellEditor({ plait: "updated" });
