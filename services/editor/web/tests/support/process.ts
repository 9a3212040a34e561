import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect } from "@playwright/test";

/** Starts the binary, and waits until it prints `ready`. It ends with the tests at the latest. */
export async function startPlait(binary: string, words: string[], settings: NodeJS.ProcessEnv, ready: RegExp) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^PLAIT_|_API_KEY$/.test(name));
  const plait = spawn(binary, words, { env: { ...Object.fromEntries(inherited), ...settings } });
  const exited = once(plait, "close");
  const end = () => plait.kill("SIGTERM");
  process.once("exit", end);
  const stop = async (signal: NodeJS.Signals = "SIGTERM") => {
    plait.kill(signal);
    await exited;
    process.off("exit", end);
  };
  let log = "";
  for (const output of [plait.stdout, plait.stderr]) output.on("data", (text) => (log += text));
  await expect
    .poll(() => ready.test(log) || plait.exitCode !== null, { timeout: 180_000, intervals: [100] })
    .toBe(true);
  const printed = ready.exec(log);
  if (!printed) throw new Error(`Plait did not start:\n${log}`);
  return { printed, stop };
}
