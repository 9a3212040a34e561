import { expect } from "@playwright/test";
import { files, PLANTED, test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { Gate, write } from "./support/model";

test("the address bar follows the page and leads it, also after a switch of chats", async ({ team, call, page }) => {
  const { owner, siteId } = team;
  await call("write_file", { siteId, path: "menu.html", content: '<h1>Menu</h1><a href="/">Home</a>' });
  await call("create_chat", { siteId, title: "Second" });
  const [heading, address] = [owner.preview.getByRole("heading"), page.getByLabel("Page address")];
  await owner.open(siteId);
  await expect(heading).toHaveText("Fresh bread");
  await address.fill("menu.html");
  await address.press("Enter");
  await owner.preview.getByRole("link", { name: "Home" }).click();
  await expect(address).toHaveValue("/");
  await owner.switchTo("Second");
  await owner.button("Back").click();
  await expect(heading).toHaveText("Menu");

  const opening = page.context().waitForEvent("page");
  await owner.button("Open in a new tab").click();
  await expect((await opening).getByRole("heading")).toHaveText("Menu");
  await (await opening).close();
  await owner.button("Forward").click();
  await expect(heading).toHaveText("Fresh bread");
  await owner.choose("Device width", "Phone");
  await expect.poll(() => heading.evaluate(() => innerWidth)).toBe(390);

  await page.context().clearCookies({ domain: /^preview--/ });
  await heading.evaluate((element) => (element.textContent = "Stale"));
  await owner.button("Reload the page").click();
  await expect(heading).toHaveText("Fresh bread");
});

test("a page's logs and errors stay text, and go to the chat", async ({ team, call, model, page }) => {
  const { owner, siteId } = team;
  const script = `console.warn("<b>Low on flour</b>"); throw new Error("A ${PLANTED} fault")`;
  await call("write_file", { siteId, path: "index.html", content: `${files["index.html"]}<script>${script}</script>` });
  model.on("Fix what goes wrong", [[write("index.html", "<h1>Mended</h1>")]]);
  await owner.open(siteId);
  await expect(page.getByRole("alert")).toContainText("A planted fault");
  await owner.button("Console").click();
  const line = page
    .getByRole("region", { name: "Console output" })
    .getByRole("listitem")
    .filter({ hasText: "<b>Low on flour</b>" });
  await line.first().getByRole("button", { name: "Reference in chat" }).click();
  await expect(owner.attachments).toHaveText([/Low on flour/]);
  await inspect(page, "preview-error", () => owner.show("Preview"));

  await owner.button("Fix with AI").click();
  await expect(owner.transcript).toContainText(/Error on \/: .*A planted fault/);
  await expect(owner.preview.getByRole("heading")).toHaveText("Mended");
  await expect(page.getByRole("alert")).toBeHidden();
});

test("the framed site cannot lead the editor away, or pick for anyone", async ({ team: { owner, siteId }, page }) => {
  await owner.open(siteId);
  await owner.button("Console").click();
  const heading = owner.preview.getByRole("heading");
  await heading.click();
  await expect(heading.evaluate(() => top?.location.replace(location.href))).rejects.toThrow("permission to navigate");
  await heading.evaluate(() => {
    parent.postMessage({ plait: "picked", html: "Unasked", page: "/" }, "*");
    parent.postMessage({ plait: "console", level: {}, text: "Heard" }, "*");
  });
  await expect(page.getByRole("region", { name: "Console output" })).toContainText("Heard");
  await expect(owner.attachments).toHaveCount(0);
});

test("a dev server that does not start is shown, and mended by a chat", async ({ team, call, model, page }) => {
  const { owner, siteId } = team;
  const content = JSON.stringify({ scripts: { dev: "echo The oven is cold; exit 1" } });
  await call("write_file", { siteId, path: "package.json", content });
  model.on("The preview does not start", [[{ tool: "delete_file", input: { path: "package.json" } }]]);
  await owner.open(siteId);
  await expect(page.getByRole("region", { name: "Why it failed" })).toContainText("The oven is cold");
  await inspect(page, "preview-failed", () => owner.show("Preview"));
  await owner.button("Fix with AI").click();
  await expect(owner.preview.getByRole("heading")).toHaveText("Fresh bread");
  expect(JSON.stringify(model.lastRequest)).toContain("The oven is cold");
});

test("a preview that nobody looks at lets go of its frame", async ({ team: { owner, siteId }, page }) => {
  await page.clock.install();
  await owner.open(siteId);
  await expect(owner.preview.getByRole("heading")).toHaveText("Fresh bread");
  await expect(await owner.show("History")).toBeVisible();
  await expect(page.locator("iframe")).toHaveCount(1);
  await page.clock.fastForward("05:00");
  await expect(page.locator("iframe")).toHaveCount(0);
  await owner.show("Preview");
  await expect(owner.preview.getByRole("heading")).toHaveText("Fresh bread");
});

test("a share link works in a fresh browser until it is revoked", async ({ team, page }) => {
  const { owner, siteId } = team;
  await owner.open(siteId);
  await owner.choose("Preview options", "Share");
  await page.getByLabel("Whom it is for").fill("The client");
  await owner.button("Create link").click();
  const link = await page.getByLabel("Preview link").inputValue();
  await owner.confirm("Done");
  const stranger = (await team.visitor()).page;
  await stranger.goto(link);
  await expect(stranger.getByRole("heading")).toHaveText("Fresh bread");

  await owner.choose("Preview options", "Share");
  await inspect(page, "share");
  await page.getByRole("row", { name: "The client" }).getByRole("button", { name: "Revoke" }).click();
  await expect(page.getByText("There are no links yet.")).toBeVisible();
  await expect(async () => expect((await stranger.reload())?.status()).toBe(401)).toPass();
  expect((await stranger.goto(link))?.status()).toBe(401);
});

test("a preview beyond the plan's limit says so, and opens once there is room", async ({ team, call, page }) => {
  const { owner, siteId, workspaceId } = team;
  const { limits } = await call("get_workspace", { workspaceId });
  await call("define_plan", { plan: "one-preview", limits: { ...limits, previews: 1 } });
  await call("set_plan", { workspaceId, plan: "one-preview" });
  const other = await call("create_site", { workspaceId, name: "Florist", files });
  const editor = await team.join("Editor", "editor");
  await editor.open(other.siteId);
  await expect(editor.preview.getByRole("heading")).toBeVisible();
  await owner.open(siteId);
  await expect(page.getByText("Too many previews are open")).toBeVisible();
  await inspect(page, "preview-limit", () => owner.show("Preview"));
  await call("set_plan", { workspaceId, plan: "pro" });
  await owner.button("Try again").click();
  await expect(owner.preview.getByRole("heading")).toHaveText("Fresh bread");
});

test("a turn that breaks the page is told, and mends it", async ({ team: { owner, siteId }, model, page }) => {
  const mending = new Gate();
  const broken = write("index.html", `<h1>Rolls</h1><script>throw new Error("A ${PLANTED} fault")</script>`);
  model.on("Add rolls", [[broken], ["Added."], [mending, write("index.html", "<h1>Mended</h1>")]]);
  await owner.open(siteId);
  await expect(owner.preview.getByRole("heading")).toHaveText("Fresh bread");
  await owner.send("Add rolls");
  await expect(owner.transcript).toContainText(/went back to the agent.*A planted fault/, { timeout: 120_000 });
  await expect(page.getByText("Fixing the changes")).toBeVisible();
  await inspect(page, "preview-check");
  mending.open();
  await expect(owner.preview.getByRole("heading")).toHaveText("Mended");
});

test("a page that floods the console leaves the editor usable", async ({ team: { owner, siteId }, page }) => {
  await owner.open(siteId);
  await owner.button("Console").click();
  await owner.preview.getByRole("heading").evaluate(() => {
    for (let line = 1; line <= 5_000; line++) parent.postMessage({ plait: "console", text: `Line ${line}` }, "*");
  });
  await expect(page.getByRole("region", { name: "Console output" })).toContainText("Line 5000");
});

test("an element whose source is outside the site can still be sent", async ({ team: { owner, siteId } }) => {
  const heading = owner.preview.getByRole("heading");
  await owner.open(siteId);
  await expect(heading).toBeVisible();
  await owner.button("Pick an element").click();
  await expect(owner.button("Pick an element")).toHaveAttribute("aria-pressed", "true");
  await heading.evaluate(() => parent.postMessage({ plait: "picked", html: "<h1>", page: "/", path: "../x" }, "*"));
  await expect(owner.attachments).toHaveText(["Element in /"]);
  await owner.send("Change it");
  await expect(owner.transcript).toContainText("Done.");
});
