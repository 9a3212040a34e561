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
 * After a failure Vite tries the server's own address, which here would be the reader's computer.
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
  socket.addEventListener("open", () => {
    clearInterval(retryTimer);
    retryTimer = undefined;
    if (isFramed) void reportHotUpdates();
  });
  // Vite gives up on a socket that never opened.
  socket.addEventListener("close", () => (retryTimer ??= reloadWhenBack(socket.url)));
}

/** @param {string} address */
function reloadWhenBack(address) {
  /** @type {WebSocket | undefined} */
  let attempt;
  let count = 0;
  return window.setInterval(() => {
    if (document.hidden || attempt?.readyState === NativeWebSocket.CONNECTING) return;
    // A restarted server refuses the old token but answers a ping, which Vite 5 does not know.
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
  client?.createHotContext("/__plait/page.js").on("vite:afterUpdate", () => tellEditor({ plait: "updated" }));
}

if (plainVersion === null) watchReloadSockets();
