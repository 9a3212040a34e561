import { once } from "node:events";
import net from "node:net";

export const SITE_SOCKET = "/run/plait/http.sock";

/**
 * A server that joins each connection, byte for byte, to one made by `dial`.
 * @param {() => Promise<net.Socket>} dial
 */
export function createRelay(dial) {
  return net.createServer({ allowHalfOpen: true, noDelay: true }, async (client) => {
    client.on("error", () => client.destroy());
    const upstream = await dial().catch(() => undefined);
    if (!upstream || client.destroyed) {
      client.destroy();
      upstream?.destroy();
      return;
    }
    upstream.on("error", () => client.destroy());
    upstream.on("close", () => client.destroySoon());
    client.on("close", () => upstream.destroySoon());
    client.pipe(upstream).pipe(client);
  });
}

/** @param {net.NetConnectOpts} address */
export async function connect(address) {
  const socket = net.connect({ ...address, allowHalfOpen: true, noDelay: true });
  await once(socket, "connect");
  return socket;
}
