import { expect } from "@playwright/test";
import { files, test } from "./support/fixtures";
import { Gate, write } from "./support/model";

const headed = (heading: string) => write("index.html", files["index.html"].replace("Fresh bread", heading));

test("two members see each other, and each other's work", async ({ team, model, call }) => {
  const { owner, siteId } = team;
  const pause = new Gate();
  model.on("Add a menu", [["Thinking it over. ", pause, "Here it is."]], "Menu page");
  await call("rename_chat", { siteId, title: "Home" });
  const editor = await team.join("Editor", "editor");
  await owner.open(siteId);
  await editor.open(siteId);
  await expect(owner.tab("Home")).toContainText("Here now: Editor");

  await editor.startChat();
  await editor.send("Add a menu");
  await expect(owner.tab("Menu page")).toContainText("Here now: Editor");
  await expect(owner.tab("Home")).not.toContainText("Here now");
  await expect(owner.tab("Menu page").getByLabel("Running")).toBeVisible();
  pause.open();
  await expect(owner.page.getByText("Menu page finished")).toBeVisible();
  await expect(owner.tab("Menu page")).toContainText("New reply");
  await owner.switchTo("Menu page");
  await expect(owner.transcript).toContainText("Thinking it over. Here it is.");

  await editor.button("Options for Home").click();
  await expect(editor.page.getByRole("menuitem", { name: "Close chat" })).toBeDisabled();
  await editor.page.keyboard.press("Escape");
  await editor.choose("Options for Menu page", "Close chat");
  await editor.confirm("Close chat");
  await expect(owner.page.getByText("Chat closed")).toBeVisible();
  await expect(owner.page).toHaveURL(/chat=main/);
});

test("three chats run at once, and a conflict goes back to its agent", async ({ team, model, call, page }) => {
  const { owner, siteId } = team;
  const [first, second, third, resolving] = [new Gate(), new Gate(), new Gate(), new Gate()];
  model.on("Say warm", [[headed("Warm bread")], [first, "Done."]], "Warmth");
  model.on("Say rolls", [[headed("Crisp rolls")], [second, "Done."], [resolving, headed("Warm rolls")]], "Rolls");
  model.on("Go green", [[write("styles/site.css", "h1 { color: green }")], [third, "Done."]], "Colours");
  await owner.open(siteId);
  await owner.send("Say warm");
  await expect(owner.tab("Warmth")).toBeVisible();
  await owner.startChat();
  await owner.send("Go green");
  await expect(owner.tab("Colours")).toBeVisible();
  await owner.startChat();
  await owner.send("Say rolls");
  await expect(page.getByLabel("Running")).toHaveCount(3);
  await page.getByRole("button", { name: /^Changes/ }).click();
  await expect(page.getByText("Also being edited in Warmth")).toBeVisible();

  await owner.show("Code");
  const code = page.getByRole("region", { name: "Contents of index.html" });
  first.open();
  third.open();
  await expect(code).toContainText("Warm bread");
  second.open();
  await expect(page.getByText("Resolving conflicts")).toBeVisible();
  await expect(owner.transcript).toContainText("Same lines changed");
  resolving.open();
  await expect(code).toContainText("Warm rolls");
  await expect(page.getByLabel("Running")).toHaveCount(0);

  await owner.switchTo("Colours");
  await owner.button("Undo this turn").click();
  await owner.confirm("Undo");
  expect(await call("read_file", { siteId, path: "styles/site.css" })).toEqual({ content: files["styles/site.css"] });
});

test("a conflict that is settled without the agent is named in the transcript", async ({ team, model, call }) => {
  const { owner, siteId } = team;
  const [path, pause] = ["styles/site.css", new Gate()];
  const adding = (declaration: string) => files["styles/site.css"].replace("}", `  ${declaration};\n}`);
  model.on("Add space", [[write(path, adding("margin: 1rem"))], ["Nearly there.", pause]]);
  await owner.open(siteId);
  await owner.send("Add space");
  await expect(owner.transcript).toContainText("Nearly there.");
  await call("write_file", { siteId, path, content: adding("opacity: 0.9") });
  pause.open();
  await expect(owner.transcript).toContainText(`Merged automatically with another chat’s changes${path}`);
});

test("unmerged changes can be discarded, or merged once the way is clear", async ({ team, model, call, page }) => {
  const { owner, siteId } = team;
  const setSite = (content: string) => call("write_file", { siteId, path: "index.html", content });
  const stopInConflict = async (heading: string) => {
    model.on(`Say ${heading}`, [[headed(heading)], ["Nearly there.", new Gate()]]);
    await owner.send(`Say ${heading}`);
    await expect(owner.transcript.getByRole("article").last()).toContainText(new RegExp(`${heading}.*Nearly there`));
    await setSite(files["index.html"].replace("Fresh bread", `Not ${heading}`));
    await owner.button("Stop").click();
    await expect(page.getByRole("alert")).toContainText("Same lines changed");
  };
  await owner.open(siteId);

  await stopInConflict("cakes");
  await owner.button("Compare").click();
  await expect(page.getByRole("figure", { name: "On the site" })).toContainText("<h1>Not cakes</h1>");
  await expect(page.getByRole("figure", { name: "In this chat" })).toContainText("<h1>cakes</h1>");
  await owner.confirm("Close");
  await owner.button("Merge changes").click();
  await expect(page.getByText("Still not merged")).toBeVisible();
  await owner.button("Discard changes").click();
  await owner.confirm("Discard changes");
  await expect(page.getByText("Needs your attention")).toBeHidden();

  await setSite(files["index.html"]);
  await stopInConflict("pies");
  await setSite(files["index.html"]);
  await owner.button("Merge changes").click();
  await expect(owner.preview.getByRole("heading")).toHaveText("pies");
  await expect(page.getByText("Needs your attention")).toBeHidden();
});

test("a site's last chat can be cleared, closed and opened again", async ({ team, page }) => {
  const { owner, siteId } = team;
  await owner.open(siteId, "chat-9");
  await expect(page).toHaveURL(/chat=main/);
  await owner.choose("Options for New chat", "Rename");
  await page.getByLabel("Chat title").fill("Home");
  await owner.confirm("Save");
  await expect(owner.button("Options for Home")).toBeFocused();
  await owner.send("Hello");
  await expect(owner.transcript).toContainText("credits");

  await owner.choose("Options for Home", "Clear chat");
  await owner.confirm("Clear chat");
  await expect(owner.transcript).toBeHidden();
  await owner.box.fill("Half a thought");
  await owner.choose("Options for Home", "Close chat");
  await owner.confirm("Close chat");
  await expect(page.getByText("No chats")).toBeVisible();
  await owner.startChat();
  await expect(owner.box).toHaveValue("");
});

test("a downgrade makes further chats read-only, until the plan comes back", async ({ team, call, page }) => {
  const { owner, siteId, workspaceId } = team;
  const { chatId } = await call("create_chat", { siteId, title: "Second" });
  await owner.open(siteId, chatId);
  await call("set_plan", { workspaceId, plan: "free" });
  await expect(owner.tab("Second").getByLabel("Read-only")).toBeVisible();
  await expect(owner.box).toBeDisabled();
  await owner.button("New chat").click();
  await expect(page.getByRole("link", { name: "Explore plans" })).toBeVisible();
  await owner.confirm("Close");

  await call("set_plan", { workspaceId, plan: "pro" });
  await expect(owner.box).toBeEnabled();
});

test("what is handed to a read-only chat goes to the first one, which opens again", async ({ team, call, page }) => {
  const { owner, siteId, workspaceId } = team;
  const { chatId } = await call("create_chat", { siteId, title: "Second" });
  await call("archive_chat", { siteId, chatId: "main" });
  await call("set_plan", { workspaceId, plan: "free" });
  await owner.open(siteId, chatId);
  await owner.show("Code");
  await owner.button("Reference in chat").click();
  await expect(page).toHaveURL(/chat=main/);
  await expect(owner.box).toHaveValue("@index.html ");
  await owner.box.press("Enter");
  await expect(owner.transcript.getByText("index.html", { exact: true })).toBeVisible();
});
