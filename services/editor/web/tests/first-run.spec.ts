import { expect } from "@playwright/test";
import { test } from "./support/fixtures";
import { inspect } from "./support/inspect";

test.use({ hasDefaults: true });

test("the list of sites shows a screenshot and the public address", async ({ team, call, page }) => {
  const { owner } = team;
  await page.goto("/");
  await page.getByRole("radio", { name: /HTML/ }).check();
  await page.getByLabel("Site name").fill("Florist");
  await owner.button("Use template").click();
  await expect(owner.preview.getByRole("heading", { level: 1 })).toBeVisible();
  const siteId = String(new URL(page.url()).pathname.split("/").at(-1));
  await call("write_file", { siteId, path: "NOTES.md", content: "A florist.\n" });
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

test("the scripted model says what it is, until the owner adds a key", async ({ team: { owner }, page }) => {
  const notice = page.getByText("This model is a scripted stand-in");
  await page.goto("/");
  await expect(notice).toBeVisible();
  await inspect(page, "first-run");
  await page.getByRole("link", { name: "add a provider’s API key" }).click();
  await owner.button("Add key").first().click();
  // No message is sent, so it goes to no provider.
  await page.getByLabel("API key").fill("not-a-real-key-1234");
  await owner.confirm("Save key");
  await page.getByRole("link", { name: "Back to sites" }).click();
  await page.getByRole("button", { name: /^Model: / }).click();
  await expect(page.locator("[role=menuitem][aria-current=true]")).toContainText("On your own key");
  await expect(notice).toBeHidden();
});
