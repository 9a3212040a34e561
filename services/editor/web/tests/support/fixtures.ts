import { test as base, expect, type BrowserContext, type Page } from "@playwright/test";
import type { Input, Schema } from "@/api/types";
import { startDns, type Dns } from "./dns";
import { Editor } from "./Editor";
import { startIdentityProvider } from "./identityProvider";
import { listen } from "./listen";
import { ScriptedModel } from "./model";
import { withStack, type Call, type Stack } from "./stack";

export const PASSWORD = "a long enough password";

/** Part of each error that a test has a site throw. */
export const PLANTED = "planted";

export const files = {
  "index.html":
    '<!doctype html>\n<title>Bakery</title>\n<link rel="stylesheet" href="styles/site.css" />\n<h1>Fresh bread</h1>\n',
  "styles/site.css": "h1 {\n  color: brown;\n}\n",
};

interface Team {
  workspaceId: string;
  siteId: string;
  /** Signed in on the test's own `page`. */
  owner: Editor;
  /** Opens another browser, with nobody signed in. */
  visitor: () => Promise<Editor>;
  join: (name: string, role: Schema["Role"]) => Promise<Editor>;
}

interface Fixtures {
  call: Call;
  /** Sends a message, and waits for its turn to end. */
  run: (message: Input<"send_message">) => Promise<unknown>;
  isMetered: boolean;
  /** A workspace on the Pro plan, with one site. */
  team: Team;
}

let accounts = 0;

export const test = base.extend<Fixtures, { model: ScriptedModel; dns: Dns; stack: Stack; hasDefaults: boolean }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  model: [({}, provide) => provide(new ScriptedModel()), { scope: "worker" }],
  dns: [
    // oxlint-disable-next-line no-empty-pattern -- As above.
    async ({}, provide) => {
      const dns = await startDns();
      await provide(dns);
      dns.close();
    },
    { scope: "worker" },
  ],
  hasDefaults: [false, { scope: "worker", option: true }],
  stack: [
    async ({ model, dns, hasDefaults }, provide) => {
      const [modelServer, provider] = [await listen(model.serve), await startIdentityProvider()];
      await withStack(
        { modelUrl: `${modelServer.url}/v1`, issuer: provider.url, dnsServer: dns.address, hasDefaults },
        provide,
      );
      modelServer.close();
      provider.close();
    },
    { scope: "worker", timeout: 240_000 },
  ],
  baseURL: ({ stack }, provide) => provide(stack.pagesUrl),
  call: ({ stack }, provide) => provide(stack.call),
  run: ({ call }, provide) =>
    provide(async (message) => {
      const { jobId } = await call("send_message", message);
      return call("get_job", { siteId: message.siteId, jobId, waitSeconds: 60 });
    }),
  isMetered: false,

  team: async ({ call, page, browser, model, isMetered }, provide) => {
    const { workspaceId } = await call("create_workspace", { name: "Studio", plan: "pro", metered: isMetered });
    const { siteId } = await call("create_site", { workspaceId, name: "Bakery", files });
    const faults: string[] = [];
    const contexts: BrowserContext[] = [];
    const enrol = async (editor: Editor, name: string, role: Schema["Role"]) => {
      const { url } = await call("create_invitation", { workspaceId, role });
      const data = {
        code: new URL(url).hash.slice(1),
        name,
        email: `${role}${++accounts}@example.com`,
        password: PASSWORD,
      };
      await expect(await editor.page.request.post("/api/v1/use_link", { data })).toBeOK();
      return editor;
    };
    const visitor = async () => {
      const context = await browser.newContext();
      contexts.push(context);
      return new Editor(watch(await context.newPage(), faults));
    };
    const owner = await enrol(new Editor(watch(page, faults)), "Owner", "owner");

    await provide({
      workspaceId,
      siteId,
      owner,
      visitor,
      join: async (name, role) => enrol(await visitor(), name, role),
    });

    await Promise.all(contexts.map((context) => context.close()));
    model.forget();
    expect(faults).toEqual([]);
  },
});

/** Any uncaught error, or breach of the content security policy, fails the test. */
function watch(page: Page, faults: string[]) {
  page.on("pageerror", (error) => error.message.includes(PLANTED) || faults.push(error.message));
  page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
  return page;
}
