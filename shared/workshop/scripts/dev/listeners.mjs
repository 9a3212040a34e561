import { existsSync, readFileSync } from "node:fs";

const LISTENING = "0A";
const TABLES = ["/proc/net/tcp", "/proc/net/tcp6"].filter((table) => existsSync(table));

/** @typedef {{ host: string, port: number }} Address */

/**
 * Every listening TCP socket, by inode. The sandbox has a network of its own, so all of them are the site's.
 * @returns {Map<string, Address>}
 */
export function listeners() {
  const found = new Map();
  for (const row of TABLES.flatMap((table) => readFileSync(table, "latin1").split("\n"))) {
    const columns = row.trim().split(/\s+/);
    if (columns[3] !== LISTENING) continue;
    const [host, port] = columns[1].split(":");
    found.set(columns[9], { host: hostToDial(host), port: parseInt(port, 16) });
  }
  return found;
}

/** @param {string} hex An address as the kernel prints it, in little-endian words. */
function hostToDial(hex) {
  const bytes = Buffer.from(hex, "hex").swap32();
  const isWildcard = bytes.every((byte) => byte === 0);
  if (bytes.length === 4) return isWildcard ? "127.0.0.1" : bytes.join(".");
  return isWildcard ? "::1" : bytes.toString("hex").replace(/.{4}(?!$)/g, "$&:");
}
