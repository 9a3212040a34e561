import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { Editor } from "./support/Editor";
import { PASSWORD, test } from "./support/fixtures";
import { write } from "./support/model";

test("the first run leads from a sign-in link to a built site and a password", async ({ page, stack, model }) => {
  const editor = new Editor(page);
  model.on("A florist", [[write("index.html", "<h1>Tulips</h1>")], ["Your **site** is ready."]]);
  await page.goto(stack.signInLink());
  await page.getByRole("button", { name: "Continue as" }).click();
  await page.getByRole("radio", { name: /HTML/ }).check();
  await page.getByLabel("What shall we build?").fill("A florist");
  await editor.button("Build site").click();
  await expect(editor.transcript.getByRole("strong")).toHaveText("site");
  await expect(editor.preview.getByRole("heading")).toHaveText("Tulips");
  const siteUrl = page.url();

  await editor.choose("Account menu", "Account");
  await page.getByLabel("Email").fill("operator@example.com");
  await editor.button("Save profile").click();
  await expect(page.getByText("Profile saved")).toBeVisible();
  await page.getByLabel("New password").fill(PASSWORD);
  await editor.button("Set password").click();
  await expect(page.getByText("Password saved")).toBeVisible();
  await editor.choose("Account menu", "Sign out");
  await page.waitForURL("/sign-in");

  await page.goto(siteUrl);
  await page.getByLabel("Email").fill("operator@example.com");
  await page.getByLabel("Password").fill("not the password");
  await editor.button("Sign in").click();
  await expect(page.getByRole("alert")).toContainText("wrong");
  await page.getByLabel("Password").fill(PASSWORD);
  await editor.button("Sign in").click();
  await expect(page).toHaveURL(siteUrl);
});

test("an invited viewer sees chats only once allowed, and nothing once removed", async ({ team, page, call }) => {
  const { workspaceId, siteId, owner } = team;
  await page.goto(`/workspaces/${workspaceId}/settings/members`);
  await owner.button("Invite").click();
  await page.getByLabel("Role").selectOption("Viewer");
  await owner.button("Create link").click();
  const link = new URL(await page.getByLabel("Invitation link").inputValue());
  await owner.confirm("Done");

  const viewer = await team.visitor();
  await viewer.page.goto(link.pathname + link.hash);
  await viewer.page.getByLabel("Name").fill("Viewer");
  await viewer.page.getByLabel("Email").fill("invited@example.com");
  await viewer.page.getByLabel("Password").fill(PASSWORD);
  await viewer.button("Create account and join").click();
  await viewer.page.getByRole("link", { name: "Bakery" }).click();
  await expect(viewer.page.getByText("Chat not included")).toBeVisible();
  await expect(viewer.preview.getByRole("heading")).toHaveText("Fresh bread");

  await call("update_site", { siteId, viewersReadChats: true });
  await expect(viewer.box).toBeDisabled();

  await page.reload();
  await owner.choose("Options for Viewer", "Remove");
  await owner.confirm("Remove");
  await expect(viewer.page.getByText("There is no such site")).toBeVisible();

  await viewer.page.goto(link.pathname + link.hash);
  await expect(viewer.page.getByText("This link does not work")).toBeVisible();
});

test("somebody who signed up joins one site as a guest, and downloads its source", async ({ team, page }) => {
  const { siteId, owner } = team;
  const guest = await team.visitor();
  await guest.page.goto("/sign-up");
  await guest.page.getByLabel("Name").fill("Guest");
  await guest.page.getByLabel("Email").fill("guest@example.com");
  await guest.page.getByLabel("Password").fill(PASSWORD);
  await guest.button("Create account").click();
  await expect(guest.page.getByText("No sites yet")).toBeVisible();

  await page.goto(`/sites/${siteId}/settings`);
  await owner.button("Invite a guest").click();
  await page.getByRole("dialog").getByLabel("Role").selectOption("Viewer");
  await owner.button("Create link").click();
  const url = await page.getByLabel("Invitation link").inputValue();
  await guest.page.goto(`/link${new URL(url).hash}`);
  await guest.button("Join as Guest").click();
  await guest.page.getByRole("link", { name: "Bakery" }).click();
  await guest.show("Code");
  const download = guest.page.waitForEvent("download");
  await guest.page.getByRole("link", { name: "Download the source" }).click();
  expect(await readFile(await (await download).path(), "latin1")).toMatch(/^PK.*index\.html/s);

  await page.goto(`/sites/${siteId}/settings`);
  await owner.page.getByLabel("Role of Guest on this site").selectOption("Editor");
  await expect(page.getByLabel("Role of Guest on this site")).toHaveValue("editor");
  await expect(guest.box).toBeEnabled();
});

test("a workspace's own key is stored, shown by its ending, and removed", async ({ team, page }) => {
  const { owner, workspaceId } = team;
  await page.goto(`/workspaces/${workspaceId}/settings/models`);
  await page.getByRole("row", { name: "openai" }).getByRole("button", { name: "Add key" }).click();
  await page.getByLabel("API key").fill("not-a-real-key-1234");
  await owner.confirm("Save key");
  await expect(page.getByText("Key ending in 1234")).toBeVisible();
  await expect(page.getByRole("row", { name: "Standard" })).toContainText("On your own key");
  await owner.button("Remove").click();
  await owner.confirm("Remove key");
  await expect(page.getByRole("row", { name: "openai" })).toContainText("No key");
});

test("the operator sets up a workspace, and resets a member's password", async ({ team, stack, page }) => {
  const operator = await team.visitor();
  await operator.page.goto(stack.signInLink());
  await operator.page.getByRole("button", { name: "Continue as" }).click();
  await operator.page.waitForURL("/workspaces/*");
  await operator.page.goto(`/workspaces/${team.workspaceId}/settings/members`);
  await operator.choose("Options for Owner", "Reset password");
  await operator.button("Create link").click();
  const link = new URL(await operator.page.getByLabel("Reset link").inputValue());
  await operator.confirm("Done");
  await page.goto(link.pathname + link.hash);
  await page.getByLabel("New password").fill("another long password");
  await team.owner.button("Set password").click();
  await expect(page.getByRole("link", { name: "Bakery" })).toBeVisible();

  await operator.choose("Studio", "New workspace");
  await operator.page.getByLabel("Name").fill("Agency");
  await operator.confirm("Create");
  await operator.button("Change plan").click();
  await operator.page.getByLabel("Plan", { exact: true }).selectOption("Starter");
  await operator.confirm("Change plan");
  await operator.button("Grant credits").click();
  await operator.page.getByLabel("Credits", { exact: true }).fill("250");
  await operator.confirm("Grant");
  await expect(operator.page.getByRole("main")).toContainText(/Starter plan.*Balance250/);
});

test("an account is connected to the provider, signs in through it, and is disconnected", async ({ team, page }) => {
  const { owner } = team;
  const allow = async () => {
    await page.getByRole("link", { name: "Allow" }).click();
    await expect(page.getByRole("link", { name: "Bakery" })).toBeVisible();
  };
  await page.goto("/account");
  await owner.button("Connect").click();
  await page.getByLabel("Your password").fill(PASSWORD);
  await owner.button("Continue").click();
  await allow();

  await owner.choose("Account menu", "Sign out");
  await owner.button("Continue with Example ID").click();
  await allow();
  await owner.choose("Account menu", "Account");
  await owner.button("Disconnect").click();
  await owner.confirm("Disconnect");
  await expect(owner.button("Connect")).toBeVisible();
});
