// What `npm run` does, without the time and memory that npm takes.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** A process left in the background can hold the output open for ever. */
const LAST_OUTPUT_MS = 200;
const VITE_FOLDERS = ["node_modules/vite", "node_modules/.pnpm/node_modules/vite", "node_modules/astro"];

/** @typedef {{ name?: string, version?: string, scripts?: Record<string, string> }} Manifest */

/**
 * Runs the script after its pre-script, and tells how the last one to run ended.
 * @param {string} name
 * @param {(chunk: Buffer) => void} onOutput
 */
export async function runScript(name, onOutput) {
  const manifest = readManifest();
  if (!manifest.scripts?.[name]) throw new Error(`package.json has no "${name}" script.`);
  if (manifest.scripts[`pre${name}`]) {
    const ending = await run(manifest, `pre${name}`, {}, onOutput);
    if (ending.code !== 0) return ending;
  }
  return run(manifest, name, viteEnvironment(), onOutput);
}

/** @returns {Manifest} */
function readManifest() {
  try {
    return JSON.parse(readFileSync("package.json", "utf8").trimStart());
  } catch (cause) {
    throw new Error(`package.json cannot be read: ${cause}`, { cause });
  }
}

function viteEnvironment() {
  if (!VITE_FOLDERS.some((folder) => existsSync(folder))) return {};
  const preload = new URL("preload.mjs", import.meta.url);
  return { NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} --import=${preload}`.trim() };
}

/**
 * @param {Manifest} manifest
 * @param {string} name
 * @param {NodeJS.ProcessEnv} environment
 * @param {(chunk: Buffer) => void} onOutput
 */
async function run(manifest, name, environment, onOutput) {
  const command = manifest.scripts?.[name] ?? "";
  const child = spawn("sh", ["-c", command], {
    // Some servers stop when their input ends, so it stays open.
    stdio: "pipe",
    env: {
      ...process.env,
      ...environment,
      BROWSER: "none",
      ASTRO_TELEMETRY_DISABLED: "1",
      ASTRO_DISABLE_UPDATE_CHECK: "true",
      NEXT_TELEMETRY_DISABLED: "1",
      PLAIT_SITE_ROOT: process.cwd(),
      INIT_CWD: process.cwd(),
      npm_lifecycle_event: name,
      npm_lifecycle_script: command,
      npm_node_execpath: process.execPath,
      npm_package_json: path.resolve("package.json"),
      npm_package_name: manifest.name,
      npm_package_version: manifest.version,
    },
  });
  child.stdout.on("data", onOutput);
  child.stderr.on("data", onOutput);
  const closed = new Promise((resolve) => child.on("close", resolve));
  await once(child, "exit");
  await Promise.race([closed, sleep(LAST_OUTPUT_MS)]);
  return { name, code: child.exitCode, signal: child.signalCode };
}
