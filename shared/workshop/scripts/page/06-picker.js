const MAX_PICKED_HTML = 4_000;
const SWALLOWED_EVENTS = `pointerdown mousedown mouseup touchstart touchend click dblclick auxclick`.split(" ");
/** How long after a press its click may still arrive. */
const CLICK_DELAY_MS = 400;

const HIGHLIGHT_CSS = `
  div { position: absolute; box-sizing: border-box; border: 2px solid #4f46e5; border-radius: 2px;
    background: #4f46e51a }
  span { position: fixed; box-sizing: border-box; max-width: 100vw; padding: 0 6px; border-radius: 4px;
    overflow: hidden; white-space: nowrap; text-overflow: ellipsis;
    background: #4f46e5; color: #fff; font: 12px/22px ui-monospace, monospace }`;

/**
 * Where the element, or the nearest one around it, was written.
 * @param {Element} element
 */
function sourceOf(element) {
  const stamp = element.closest("[data-plait-source]")?.getAttribute("data-plait-source");
  const match = stamp?.match(/^(.+):(\d+)$/);
  return match ? { path: match[1], line: Number(match[2]) } : undefined;
}

/** @param {Event} event */
function elementOf({ target }) {
  // An icon is meant, not one of its strokes.
  return target instanceof Element ? (target.closest("svg") ?? target) : undefined;
}

function createHighlight() {
  const layer = createLayer("plait-highlight", HIGHLIGHT_CSS);
  const label = layer.content.appendChild(document.createElement("span"));
  /** @type {Element | undefined} */
  let shown;
  /** @param {Element | undefined} element */
  const show = (element) => {
    shown = element;
    if (!element?.isConnected) return layer.hide();
    const { left, top, width, height } = element.getBoundingClientRect();
    const source = sourceOf(element);
    label.textContent = source ? `${element.localName} · ${source.path}:${source.line}` : element.localName;
    layer.content.style.cssText = `left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`;
    layer.show();
    label.style.left = `${Math.max(0, Math.min(left, innerWidth - label.offsetWidth))}px`;
    label.style.top = `${Math.max(0, top - label.offsetHeight - 2)}px`;
  };
  return { show, redraw: () => show(shown) };
}

/** @type {AbortController | undefined} */
let picking;

function stopPicking() {
  picking?.abort();
  picking = undefined;
}

function finishPicking() {
  stopPicking();
  tellEditor({ plait: "picking", isOn: false });
}

/** @param {Event} event */
function swallow(event) {
  event.stopImmediatePropagation();
  // A finger must still be able to scroll.
  if (event.type !== "touchstart") event.preventDefault();
}

/** @param {Event} event */
function pick(event) {
  const element = elementOf(event);
  if (!element) return;
  const html = shorten(withoutStamps(element.outerHTML), MAX_PICKED_HTML);
  tellEditor({ plait: "picked", html, page: currentPage(), ...sourceOf(element) });
  finishPicking();

  // The rest of this press, up to its click, is still to come.
  const rest = new AbortController();
  const options = { capture: true, passive: false, signal: rest.signal };
  for (const type of ["mouseup", "touchend", "click"]) addEventListener(type, swallow, options);
  addEventListener("pointerdown", () => rest.abort(), options);
  setTimeout(() => rest.abort(), CLICK_DELAY_MS);
}

function startPicking() {
  picking = new AbortController();
  // For Escape to arrive here.
  window.focus();
  const options = { capture: true, passive: false, signal: picking.signal };
  const highlight = createHighlight();
  /** @param {Event} event */
  const follow = (event) => highlight.show(elementOf(event));

  addEventListener("pointermove", follow, options);
  addEventListener("pointerdown", follow, options);
  addEventListener("pointerout", ({ relatedTarget }) => relatedTarget || highlight.show(undefined), options);
  addEventListener("scroll", highlight.redraw, options);
  // Not on click, which a disabled control never gets.
  addEventListener(
    "pointerup",
    (event) => {
      swallow(event);
      if (event.button === 0) pick(event);
    },
    options,
  );
  for (const type of SWALLOWED_EVENTS) addEventListener(type, swallow, options);
  addEventListener(
    "keydown",
    (event) => {
      if (event.key !== "Escape") return;
      swallow(event);
      finishPicking();
    },
    options,
  );

  // An embedded frame would keep the pointer's events to itself.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("* { cursor: crosshair !important } iframe { pointer-events: none !important }");
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  picking.signal.addEventListener("abort", () => {
    highlight.show(undefined);
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet);
  });
}

onCommand("pick", ({ isOn }) => {
  if (!isOn) stopPicking();
  else if (!picking) startPicking();
});
