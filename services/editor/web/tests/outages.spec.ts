import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { files, test } from "./support/fixtures";
import { inspect } from "./support/inspect";

test("changes that storage refuses are called unsaved, until it takes them", async ({ team, model, stack, page }) => {
  const { owner, siteId } = team;
  const banner = page.getByRole("alert").filter({ hasText: "Changes not saved yet" });
  // Only a large change goes to the blob store.
  model.on("Count", [[{ tool: "bash", input: { command: "seq 200000 > numbers.txt" } }]]);
  const inTheWay = join(stack.blobs, "sites", siteId);
  await mkdir(join(stack.blobs, "sites"), { recursive: true });
  await writeFile(inTheWay, "");
  await owner.open(siteId);
  await owner.send("Count");
  await expect(banner).toBeVisible();
  await page.reload();
  await expect(banner).toBeVisible();
  await inspect(page, "unsaved");
  await rm(inTheWay);
  await expect(owner.transcript).toContainText("Checkpoint");
  await expect(banner).toBeHidden();
});

test("a browser that drops the preview's cookie in a frame is offered a tab", async ({ team, page }) => {
  const { owner, siteId } = team;
  // Without its ticket the frame gets no cookie.
  await page.route(/\/\/preview--.*\?/, (route) => route.continue({ url: route.request().url().replace(/\?.*/, "") }));
  await owner.open(siteId);
  await expect(page.getByText("The preview needs a tab of its own")).toBeVisible();
  await inspect(page, "preview-shut-out", () => owner.show("Preview"));
  const opening = page.context().waitForEvent("page");
  await owner.button("Open in a new tab").last().click();
  await expect((await opening).getByRole("heading")).toHaveText("Fresh bread");
});

test("a preview that gave way to another says so, and starts again", async ({ team, call, page }) => {
  const { owner, siteId, workspaceId } = team;
  const { limits } = await call("get_workspace", { workspaceId });
  await call("define_plan", { plan: "single-preview", limits: { ...limits, previews: 1 } });
  await call("set_plan", { workspaceId, plan: "single-preview" });
  const other = await call("create_site", { workspaceId, name: "Florist", files });
  const heading = owner.preview.getByRole("heading");
  await owner.open(siteId);
  await expect(heading).toHaveText("Fresh bread");
  // A page of the site would keep the preview in use.
  await heading.evaluate(() => location.replace("/styles/site.css"));
  await expect(() => call("get_preview", { siteId: other.siteId })).toPass();
  await expect(page.getByText("The preview has stopped")).toBeVisible();
  await inspect(page, "preview-stopped", () => owner.show("Preview"));
  await call("set_plan", { workspaceId, plan: "pro" });
  await owner.button("Start preview").click();
  await expect(heading).toHaveText("Fresh bread");
});

test("a piece of a build's log that the stream misses is filled in", async ({ team, call, page }) => {
  const { owner, siteId } = team;
  await page.addInitScript(() => {
    const realFetch = fetch;
    let pieces = 0;
    window.fetch = async (...request) => {
      const response = await realFetch(...request);
      if (!response.url.includes("/events") || !response.body) return response;
      const lossy = new TransformStream<Uint8Array, Uint8Array>({
        transform(chunk, stream) {
          const isLog = new TextDecoder().decode(chunk).includes('"publish.log"');
          if (!isLog || ++pieces % 2 === 1) stream.enqueue(chunk);
        },
      });
      return new Response(response.body.pipeThrough(lossy), response);
    };
  });
  const buildCommand = "for n in $(seq 600); do echo Crème $n; sleep 0.2; done";
  await call("set_publish_settings", { siteId, settings: { buildCommand } });
  await owner.open(siteId);
  await owner.show("Publishing");
  await owner.button("Publish now").click();
  const lines = Array.from({ length: 40 }, (_, index) => `Crème ${index + 1}`);
  await expect(page.getByRole("region", { name: "Log" })).toContainText(lines.join(" "));
  await owner.button("Stop").click();
  await expect(page.getByText("Stopped", { exact: true })).toBeVisible();
});
