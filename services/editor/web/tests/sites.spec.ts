import { expect } from "@playwright/test";
import { test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { write } from "./support/model";

test.use({ takesScreenshots: true });

test("the list of sites shows a screenshot and the public address", async ({ team, call, run, model, page }) => {
  const { owner } = team;
  model.on("Start", [[write("NOTES.md", "A florist.\n")]]);
  await page.goto("/");
  await page.getByRole("radio", { name: /HTML/ }).check();
  await page.getByLabel("Site name").fill("Florist");
  await owner.button("Use template").click();
  await expect(owner.preview.getByRole("heading", { level: 1 })).toBeVisible();
  const siteId = String(new URL(page.url()).pathname.split("/").at(-1));
  await run({ siteId, text: "Start" });
  const { publishId } = await call("publish_site", { siteId });
  const { url } = await call("get_publish", { siteId, publishId, waitSeconds: 60 });
  await expect
    .poll(async () => (await call("get_site", { siteId })).screenshotCommit, { timeout: 120_000 })
    .toBeTruthy();

  await page.getByRole("link", { name: "All sites" }).click();
  const card = page.getByRole("listitem").filter({ hasText: "Florist" });
  await expect(card.getByRole("link", { name: "florist-" })).toHaveAttribute("href", String(url));
  await expect(card.locator("img")).not.toHaveJSProperty("naturalWidth", 0);
  await inspect(page, "sites");
});
