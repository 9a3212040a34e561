import { expect } from "@playwright/test";
import { test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { Gate, read, write } from "./support/model";

test.use({ isMetered: true });

test("the site page is accessible", async ({ team, model, call, run, page }) => {
  const { owner, siteId, workspaceId } = team;
  await call("grant_credits", { workspaceId, credits: 500 });
  const summary = "The menu is in `menu.html`:\n\n- **Breads**, with prices\n- **Pastries**, marked for allergens";
  model.on(
    "Add a menu page with prices",
    [
      ["I will match the home page.", read("index.html"), read("styles/site.css"), write("menu.html", "<h1>Menu</h1>")],
      [summary],
    ],
    "Menu page",
  );
  model.on(
    "Make the headings warmer",
    [[write("styles/site.css", "h1 { color: peru }")], ["The headings now use", new Gate()]],
    "Warmer headings",
  );
  model.on(
    "Add opening hours",
    [
      [write("styles/site.css", "h1 { color: teal }"), write("hours.json", "{")],
      new Error("The provider turned the request down."),
    ],
    "Opening hours",
  );
  await owner.open(siteId);
  await inspect(page, "site-empty");

  const { chatId } = await call("create_chat", { siteId });
  await run({ siteId, chatId, text: "Add opening hours" });
  await (await team.join("Editor", "editor")).open(siteId, chatId);
  await run({ siteId, text: "Add a menu page with prices" });
  await owner.send("Make the headings warmer");
  await expect(owner.transcript).toContainText("The headings now use");
  await owner.send("Then link the menu from the home page");
  await page.getByRole("button", { name: /^Changes/ }).click();
  await expect(owner.queue).toHaveCount(1);
  await inspect(page, "site-running");

  await owner.open(siteId, chatId);
  await expect(page.getByText("Needs your attention")).toBeVisible();
  await inspect(page, "site-unmerged");
  await owner.button("Compare").click();
  await page.getByRole("combobox", { name: "File" }).selectOption("styles/site.css");
  await expect(page.getByRole("dialog")).toContainText("h1 { color: teal }");
  await inspect(page, "site-unmerged-diff");
  await inspect(page, "site-menu", async () => {
    await page.keyboard.press("Escape");
    await owner.button("Options for Opening hours").click();
  });
  await page.keyboard.press("Escape");
  await inspect(page, "site-history", () => page.getByRole("tab", { name: "History" }).click());
  await page.getByRole("tab", { name: "Code" }).click();
  await owner.button("index.html").click();
  await inspect(page, "site-code");
});

test("the pages around a site are accessible", async ({ team, call, run, page }) => {
  const { owner, siteId, workspaceId } = team;
  await call("grant_credits", { workspaceId, credits: 500, description: "Monthly credits" });
  await run({ siteId, text: "Hello" });
  const { url } = await call("create_invitation", { workspaceId, role: "editor", email: "editor@example.com" });
  const visit = async (name: string, path: string) => {
    await page.goto(path);
    await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
    await inspect(page, name);
  };
  const settings = `/workspaces/${workspaceId}/settings`;

  await visit("account", "/account");
  await visit("site-settings", `/sites/${siteId}/settings`);
  for (const section of ["general", "members", "models", "plan", "ledger", "audit", "usage"])
    await visit(section, `${settings}/${section}`);
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download CSV" }).click();
  expect((await download).suggestedFilename()).toMatch(/^usage-.*\.csv$/);

  await page.goto(`${settings}/tokens`);
  await owner.button("New token").click();
  await page.getByLabel("Name").fill("Deploy script");
  await inspect(page, "new-token");
  await owner.button("Create token").click();
  await owner.confirm("Done");
  await expect(page.getByRole("row", { name: "Deploy script" })).toContainText("sites:write");
  await inspect(page, "tokens");

  await page.context().clearCookies();
  await visit("invitation", `/link${new URL(url).hash}`);
  await visit("sign-in", "/sign-in?error=sign_up_closed");
  await visit("sign-up", "/sign-up");
});
