// Runs the binary in PLAIT_BINARY. With PLAIT_EDITOR_PAGES=preview the pages come from `dist/` instead of from it.
import { execFileSync } from "node:child_process";
import { chmod, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseEnv } from "node:util";
import type { Input, Operation, Output } from "@/api/types";
import { CLIENT_ID } from "./identityProvider";
import { startPlait } from "./process";

export type Call = <Name extends Operation>(name: Name, input: Input<Name>) => Promise<Output<Name>>;

export interface Stack {
  pagesUrl: string;
  /** The folder of the blob store. */
  blobs: string;
  /** As the operator. */
  call: Call;
  /** The path of a fresh link that signs the operator in. */
  signInLink: () => string;
  /** Another edge process, which hosts no preview. */
  startEdge: (port?: string) => Promise<{ port: string; kill: () => Promise<void> }>;
}

interface Surroundings {
  modelUrl: string;
  issuer: string;
  dnsServer: string;
  /** Leaves every setting as on a first run. */
  hasDefaults: boolean;
}

const modelsAt = (baseUrl: string) => [
  { id: "openai/standard", label: "Standard", keyVariable: "OPENAI_API_KEY" },
  { id: "openai/large", label: "Large" },
  { id: "openai/scripted", label: "Demo", baseUrl },
];

export async function withStack(
  { modelUrl, issuer, dnsServer, hasDefaults }: Surroundings,
  run: (stack: Stack) => Promise<void>,
) {
  const binary = process.env.PLAIT_BINARY;
  if (!binary) throw new Error("Set PLAIT_BINARY to the path of a built `plait`.");
  const folder = await mkdtemp(join(tmpdir(), "plait-editor-"));
  // Started by root, the services run as another user, who must reach their folders.
  await chmod(folder, 0o755);
  const data = join(folder, "data");
  const catalogue = join(folder, "models.json");
  await writeFile(catalogue, JSON.stringify({ models: modelsAt(modelUrl) }));
  const cache = { PLAIT_CACHE_DIR: join(folder, "cache") };
  const chosen = {
    PLAIT_MODEL: "openai/standard",
    PLAIT_MODELS: catalogue,
    PLAIT_MODEL_BASE_URL: modelUrl,
    OPENAI_API_KEY: "for-the-scripted-model",
    PLAIT_DNS_SERVER: dnsServer,
    PLAIT_SIGN_UP: "open",
    PLAIT_OIDC_ISSUER: issuer,
    PLAIT_OIDC_CLIENT_ID: CLIENT_ID,
    PLAIT_OIDC_NAME: "Example ID",
    // For the tests' own webhook receivers.
    PLAIT_EGRESS_ALLOW: "127.0.0.1/32",
    // Each would start another browser.
    PLAIT_SITE_SCREENSHOTS: "false",
    // Every test leaves a preview behind.
    PLAIT_PREVIEWS: "200",
  };
  const plait = await startPlait(
    binary,
    ["up", "--data", data, "--port", "0"],
    { ...cache, ...(!hasDefaults && chosen) },
    /\/link#/,
  );

  try {
    const settings = parseEnv(await readFile(join(data, "plait.env"), "utf8"));
    const { PLAIT_URL: url, PLAIT_TOKEN: token } = settings as { PLAIT_URL: string; PLAIT_TOKEN: string };
    const signInLink = () => {
      const printed = execFileSync(binary, ["admin", "sign-in-link"], { env: { ...settings }, encoding: "utf8" });
      return printed.slice(printed.indexOf("/link#")).trim();
    };
    const startEdge = async (port = "0") => {
      const edge = await startPlait(
        binary,
        ["serve", "edge", "--port", port],
        { ...settings, ...cache },
        /edge is listening on .*:(\d+)\s/,
      );
      return { port: edge.printed[1] ?? port, kill: () => edge.stop("SIGKILL") };
    };
    const pages = process.env.PLAIT_EDITOR_PAGES === "preview" ? await servePages(url) : undefined;
    const pagesUrl = pages?.resolvedUrls?.local[0] ?? url;
    await run({ pagesUrl, blobs: join(data, "blobs"), call: caller(url, token), signInLink, startEdge });
    await pages?.close();
  } finally {
    await plait.stop();
    await rm(folder, { recursive: true, force: true });
  }
}

async function servePages(apiUrl: string) {
  const { preview } = await import("vite");
  const proxy = { "/api": { target: apiUrl, changeOrigin: false } };
  return preview({ logLevel: "silent", preview: { host: "127.0.0.1", port: 0, proxy } });
}

function caller(url: string, token: string): Call {
  return async (name, input) => {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(`${url}/api/v1/${name}`, { method: "POST", headers, body: JSON.stringify(input) });
    if (!response.ok) throw new Error(`${name}: ${await response.text()}`);
    return response.json();
  };
}
