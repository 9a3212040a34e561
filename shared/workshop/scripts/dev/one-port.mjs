// The browser reaches one plain HTTP port, under another name than the site's config may expect.

import { subscribe } from "node:diagnostics_channel";
import http from "node:http";

const SOCKET_ADDRESS = ["protocol", "host", "port", "clientPort"];

/** @type {http.Server | undefined} */
let upgradeTarget;

/** @param {import("vite").ResolvedServerOptions} server */
export function serveOnOnePort(server) {
  Object.assign(server, { open: false, https: undefined, origin: undefined });
  if (server.ws === false) return;

  // Newer versions keep the socket's options in `ws` and warn when `hmr` is written to, so `ws` goes first.
  const sections = [server.ws, server.hmr].filter((section) => typeof section === "object");
  for (const section of sections) {
    for (const option of SOCKET_ADDRESS) if (Reflect.get(section, option)) Reflect.set(section, option, undefined);
  }

  if (server.middlewareMode && server.hmr !== false && !sections.some((section) => section.server)) {
    if (sections.length > 0) sections[0].server = sharedUpgrades();
    else server.hmr = { server: sharedUpgrades() };
  }
}

/** As middleware Vite would open a second port. This stands in for it, fed by the process's own servers. */
function sharedUpgrades() {
  if (upgradeTarget) return upgradeTarget;
  const target = (upgradeTarget = http.createServer());
  const joined = new WeakSet();
  // A page is always requested before its socket is.
  subscribe("http.server.request.start", (message) => {
    const { server } = /** @type {{ server: http.Server }} */ (message);
    if (joined.has(server)) return;
    joined.add(server);
    server.on("upgrade", (request, socket, head) => {
      if (request.headers["sec-websocket-protocol"]?.startsWith("vite-")) target.emit("upgrade", request, socket, head);
      else if (server.listenerCount("upgrade") === 1) socket.destroy();
    });
  });
  return target;
}
