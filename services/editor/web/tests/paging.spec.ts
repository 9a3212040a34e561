import { expect } from "@playwright/test";
import { test } from "./support/fixtures";
import { listen } from "./support/listen";
import { write } from "./support/model";

test.use({ isMetered: true });

test("the ledger and the audit log page back to their first entries", async ({ team, call, page }) => {
  const { owner, workspaceId } = team;
  for (let credits = 1; credits <= 205; credits++) await call("grant_credits", { workspaceId, credits });
  for (const section of ["ledger", "audit"]) {
    await page.goto(`/workspaces/${workspaceId}/settings/${section}`);
    const grants = page.locator("tr", { hasText: "granted" });
    await expect(grants).toHaveCount(200);
    await owner.button("Show older").click();
    await expect(grants).toHaveCount(205);
    await expect(owner.button("Show older")).toBeHidden();
  }
});

test("a chat and the history page back to their first turn", async ({ team, call, run, model }) => {
  const { owner, siteId, workspaceId } = team;
  await call("grant_credits", { workspaceId, credits: 500 });
  for (let number = 1; number <= 52; number++) {
    model.on(`Request ${number}.`, [[write("count.txt", `${number}\n`)]]);
    await run({ siteId, text: `Request ${number}.` });
  }
  await owner.open(siteId);
  const turns = owner.transcript.locator("article");
  await expect(async () => {
    await owner.transcript.evaluate((list) => list.scrollTo({ top: -list.scrollHeight }));
    expect(await turns.count()).toBe(52);
  }).toPass({ intervals: [100] });
  await expect(turns).toContainText(Array.from({ length: 52 }, (_, index) => `Request ${index + 1}.`));

  const landings = (await owner.show("History")).locator("li", { hasText: "Request" });
  await expect(landings).toHaveCount(50);
  await owner.button("Show older").click();
  await expect(landings).toHaveCount(52);
});

test("releases and a webhook's deliveries page back to their first", async ({ team, call, page }) => {
  const { owner, siteId } = team;
  const receiver = await listen((_, response) => response.end());
  await call("create_webhook", { siteId, url: receiver.url, events: ["site.published"] });
  for (let number = 1; number <= 52; number++) {
    const { publishId } = await call("publish_site", { siteId });
    await call("get_publish", { siteId, publishId, waitSeconds: 60 });
  }
  await owner.open(siteId);
  await owner.show("Publishing");
  for (const [section, name] of [
    ["Releases", /^Release \d/],
    ["Webhooks", /^site\.published/],
  ] as const) {
    await page.getByRole("tab", { name: section }).click();
    await expect(page.getByRole("button", { name })).toHaveCount(50);
    await owner.button("Show older").click();
    await expect(page.getByRole("button", { name })).toHaveCount(52);
    await expect(owner.button("Show older")).toBeHidden();
  }
  receiver.close();
});
