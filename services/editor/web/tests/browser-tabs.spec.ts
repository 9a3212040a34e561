import { expect, type Page } from "@playwright/test";
import { Editor } from "./support/Editor";
import { test } from "./support/fixtures";

/** A browser under test counts every tab as visible. */
const setHidden = (page: Page, value: boolean) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, value);

test("more tabs than the browser has connections all work, and catch up", async ({ team: { owner, siteId }, page }) => {
  let latest = owner;
  await owner.open(siteId);
  for (let tabs = 2; tabs <= 7; tabs++) {
    await setHidden(latest.page, true);
    latest = new Editor(await page.context().newPage());
    await latest.open(siteId);
  }
  await latest.send("Hello");
  await expect(latest.transcript).toContainText("Done.");

  await setHidden(latest.page, true);
  await setHidden(page, false);
  await expect(owner.transcript).toContainText("Done.");
  await expect(page.getByText("Connection lost")).toBeHidden();
});
