import { expect } from "@playwright/test";
import { Editor } from "./support/Editor";
import { PASSWORD, test } from "./support/fixtures";
import { write } from "./support/model";

test("the first run leads from the printed link to a built site and a password", async ({ page, stack, model }) => {
  const editor = new Editor(page);
  model.on("A florist", [[write("index.html", "<h1>Tulips</h1>")], ["Your **site** is ready."]]);
  await page.goto(stack.signInLink);
  await page.getByRole("button", { name: "Continue as" }).click();
  await page.getByLabel("What shall we build?").fill("A florist");
  await editor.button("Build site").click();
  await expect(editor.transcript.getByRole("strong")).toHaveText("site");
  await expect(page.getByRole("region", { name: "Contents of index.html" })).toContainText("<h1>Tulips</h1>");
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

  await call("update_site", { siteId, viewersReadChats: true });
  await expect(viewer.box).toBeDisabled();

  await page.reload();
  await owner.choose("Options for Viewer", "Remove");
  await owner.confirm("Remove");
  await expect(viewer.page.getByText("There is no such site")).toBeVisible();

  await viewer.page.goto(link.pathname + link.hash);
  await expect(viewer.page.getByText("This link does not work")).toBeVisible();
});
