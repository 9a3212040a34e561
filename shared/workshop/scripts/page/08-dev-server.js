// Follows the hot-reload socket that the dev server's own client opens.

const NativeWebSocket = WebSocket;
/** Next reconnects by itself. */
const NEXT_RELOAD_SOCKET = /\/_next\/(?:webpack-)?hmr/;

function watchReloadSockets() {
  window.WebSocket = new Proxy(NativeWebSocket, {
    construct(target, [address, ...rest], newTarget) {
      const isVite = rest[0] === "vite-hmr";
      /** @type {WebSocket} */
      const socket = Reflect.construct(target, [isVite ? atOwnOrigin(address) : address, ...rest], newTarget);
      if (isVite || NEXT_RELOAD_SOCKET.test(socket.url)) {
        liveness.doubt(OPENING_PATIENCE_MS);
        socket.addEventListener("open", liveness.confirm);
        socket.addEventListener("close", () => liveness.doubt(LOST_PATIENCE_MS));
      }
      if (isVite) followVite(socket);
      return socket;
    },
  });
}

/**
 * The address that a server knows itself by would here be the reader's computer.
 * @param {string} address
 */
function atOwnOrigin(address) {
  const { pathname, search } = new URL(address, location.href);
  return location.origin.replace(/^http/, "ws") + pathname + search;
}

/** @type {number | undefined} */
let retryTimer;

/** @param {WebSocket} socket */
function followVite(socket) {
  let hasOpened = false;
  socket.addEventListener("open", () => {
    hasOpened = true;
    clearInterval(retryTimer);
    retryTimer = undefined;
    if (isFramed) void reportHotUpdates();
  });
  socket.addEventListener("close", (event) => {
    // Told of a socket that never opened, Vite 5 reloads without end and later versions give up.
    if (!hasOpened) event.stopImmediatePropagation();
    retryTimer ??= reloadWhenBack(socket.url);
  });
}

/** @param {string} address */
function reloadWhenBack(address) {
  /** @type {WebSocket | undefined} */
  let attempt;
  let count = 0;
  let patientUntil = 0;
  return window.setInterval(() => {
    const isAwaited = attempt?.readyState === NativeWebSocket.CONNECTING && Date.now() < patientUntil;
    if (document.hidden || isAwaited) return;
    attempt?.close();
    patientUntil = Date.now() + OPENING_PATIENCE_MS;
    // A restarted server refuses the old token but answers a ping, though Vite 5 leaves one hanging.
    attempt = new NativeWebSocket(address, count++ % 2 ? "vite-hmr" : "vite-ping");
    attempt.addEventListener("open", () => {
      clearInterval(retryTimer);
      // Updates were missed.
      location.reload();
    });
  }, RETRY_MS);
}

async function reportHotUpdates() {
  const script = document.querySelector('script[src$="/@vite/client"]');
  const client = await import(script?.getAttribute("src") ?? "/@vite/client").catch(() => undefined);
  client?.createHotContext("/__plait/page.js").on("vite:afterUpdate", () => {
    // Vite also says this of an update that did not compile.
    if (!document.querySelector("vite-error-overlay")) tellEditor({ plait: "updated" });
  });
}

if (plainVersion === null) watchReloadSockets();
