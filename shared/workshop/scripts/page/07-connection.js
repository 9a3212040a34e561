/** A restart or a navigation is over sooner than this, and deserves no note. */
const LOST_PATIENCE_MS = 1_000;
const OPENING_PATIENCE_MS = 4_000;
const RETRY_MS = 1_000;

const NOTE_CSS = `
  div { position: absolute; bottom: 16px; left: 16px; max-width: calc(100vw - 56px); padding: 8px 12px;
    border-radius: 8px; background: #27272a; color: #fafafa; box-shadow: 0 2px 8px #0003;
    font: 13px/1.4 system-ui, sans-serif }`;

/** Whether changes reach this page, as told to its reader and to the editor. */
const liveness = (() => {
  /** @type {ReturnType<typeof createLayer> | undefined} */
  let note;
  /** @type {boolean | undefined} */
  let isLive;
  /** @type {number | undefined} */
  let timer;

  function forgetDoubt() {
    clearTimeout(timer);
    timer = undefined;
  }

  /** @param {boolean} value */
  function set(value) {
    forgetDoubt();
    if (value !== isLive) tellEditor({ plait: "connection", isLive: value });
    isLive = value;
    if (value) return note?.hide();
    note ??= createLayer("plait-note", NOTE_CSS);
    note.content.setAttribute("role", "status");
    note.content.textContent = "Live updates are disconnected. Reconnecting…";
    note.show();
  }

  addEventListener("pagehide", forgetDoubt);
  return {
    confirm: () => set(true),
    /** Counts as lost unless confirmed in time. @param {number} patience */
    doubt(patience) {
      timer ??= window.setTimeout(() => set(false), patience);
    },
    forgetDoubt,
  };
})();
