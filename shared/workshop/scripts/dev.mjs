// Runs one of the site's package.json scripts and makes its server reachable at a unix socket.

import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { runScript } from "./dev/script.mjs";
import { ServerFinder } from "./dev/server-finder.mjs";
import { createRelay, SITE_SOCKET } from "./relay.mjs";

const finder = new ServerFinder();
let isAtLineStart = true;

/** @param {Buffer} chunk */
function passOn(chunk) {
  finder.readOutput(chunk.toString());
  isAtLineStart = chunk.at(-1) === 0x0a;
  process.stdout.write(chunk);
}

/** @param {string} line @param {() => void} [whenWritten] */
function printLine(line, whenWritten) {
  process.stdout.write(`${isAtLineStart ? "" : "\n"}${line}\n`, whenWritten);
  isAtLineStart = true;
}

/** @param {string} reason @param {number} [code] */
function end(reason, code) {
  printLine(reason, () => process.exit(code || 1));
}

runScript(process.argv[2] ?? "dev", passOn).then(
  ({ name, code, signal }) => end(`The "${name}" script ended with ${signal ?? `exit code ${code}`}.`, code ?? 1),
  (error) => end(error.message),
);

await finder.find();
rmSync(SITE_SOCKET, { force: true });
const relay = createRelay(() => finder.connect()).listen(SITE_SOCKET);
await once(relay, "listening");
chmodSync(SITE_SOCKET, 0o666);
printLine("plait:listening");
