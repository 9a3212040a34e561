import { expect } from "@playwright/test";
import { test } from "./support/fixtures";
import { Gate, read } from "./support/model";

test("queued messages are edited, reordered, moved, paused and run", async ({ team, model, call }) => {
  const { owner, siteId } = team;
  model.on("Take your time", [["Working on it.", new Gate()]]);
  await call("create_chat", { siteId, title: "Second" });
  await owner.open(siteId);
  await owner.send("Take your time");
  await expect(owner.transcript).toContainText("Working on it.");
  for (const text of ["Alpha", "Beta", "Gamma", "Delta"]) {
    await owner.send(text);
    await expect(owner.queue.last()).toContainText(text);
  }

  await owner.choose("Options for queued message 2", "Move up");
  await expect(owner.queue).toHaveText([/Beta/, /Alpha/, /Gamma/, /Delta/]);
  await owner.choose("Options for queued message 4", "Remove");
  await owner.choose("Options for queued message 3", "Second");
  await owner.choose("Options for queued message 1", "Edit");
  await owner.page.getByRole("textbox", { name: "Text" }).fill("Better");
  await owner.confirm("Save");
  await owner.button("Stop").click();
  await expect(owner.queue).toHaveText([/Better.*Paused/, /Alpha.*Paused/]);

  await owner.button("Run queue").click();
  await expect(owner.transcript.getByRole("article")).toHaveText([/Stopped/, /Better.*Done/, /Alpha.*Done/]);
  await owner.switchTo("Second");
  await expect(owner.transcript.getByRole("article")).toHaveText([/Gamma.*Done/]);
});

test("a message keeps its mode, and waits for another chat to merge", async ({ team, model, call }) => {
  const { owner, siteId } = team;
  const pause = new Gate();
  model.on("Lay the ground", [[pause, "Done."]]);
  await call("rename_chat", { siteId, title: "Home" });
  const { chatId } = await call("create_chat", { siteId, title: "Second" });
  await call("send_message", { siteId, chatId, text: "Lay the ground" });
  await owner.open(siteId);
  await owner.choose("Mode: Build", "Plan");
  await owner.choose("Wait for…", "After Second");
  await owner.switchTo("Second");
  await owner.switchTo("Home");
  await owner.send("What next?");
  await expect(owner.queue).toContainText("Starts once Second has merged.");
  pause.open();
  await expect(owner.transcript).toHaveText(/^Plan.*What next\?\s*PlaitDone\./);
});

test("a lost connection heals in mid-stream with nothing missed or repeated", async ({ team, model, call, page }) => {
  const { owner, siteId } = team;
  const [offline, online, elsewhere] = [new Gate(), new Gate(), new Gate()];
  model.on("Count", [
    ["Ône ", offline, "two.", read("index.html")],
    ["Three ", online, "four."],
  ]);
  model.on("Meanwhile", [[elsewhere, "Done."]]);
  const { chatId } = await call("create_chat", { siteId, title: "Second" });
  const { jobId } = await call("send_message", { siteId, chatId, text: "Meanwhile" });
  await owner.open(siteId);
  await owner.send("Count");
  await expect(owner.transcript).toContainText("Ône");

  await page.context().setOffline(true);
  await expect(page.getByText("Connection lost")).toBeVisible();
  await owner.send("Unsent words");
  await expect(page.getByText("Message not sent")).toBeVisible();
  offline.open();
  elsewhere.open();
  await call("get_job", { siteId, jobId, waitSeconds: 60 });
  await page.context().setOffline(false);

  await expect(page.getByText("Second finished")).toHaveCount(1);
  await expect(owner.transcript).toHaveText(/Count\s*PlaitÔne two\.Read index\.htmlThree\s*Working…$/);
  await expect(page.getByText("Connection lost")).toBeHidden();
  await expect(owner.box).toHaveValue("Unsent words");

  const request = { data: { siteId }, headers: { origin: new URL(page.url()).origin } };
  const savedDraft = async () => (await page.request.post("/api/v1/get_draft", request)).json();
  await expect.poll(savedDraft).toMatchObject({ text: "Unsent words" });
  await page.reload();
  await expect(owner.transcript).toContainText("Three");
  online.open();
  await expect(owner.transcript).toHaveText(/Count\s*PlaitÔne two\.Read index\.htmlThree four\.[\d.]+ credits$/);
  await expect(owner.box).toHaveValue("Unsent words");
});

test("a spending cap stops a chat, and refused text comes back", async ({ team, model, page }) => {
  const { owner, siteId } = team;
  model.on("Look around", [[read("index.html")], [read("index.html")]]);
  await owner.open(siteId);
  await owner.choose("Options for New chat", "Spending cap");
  await page.getByLabel("Cap, in credits").fill("0.1");
  await owner.confirm("Save");
  await owner.send("Look around");
  await expect(owner.transcript).toContainText("Spending cap reached");
  await expect(owner.button("Continue")).toBeDisabled();
  await owner.send("One more thing");
  await expect(page.getByText("Message not sent")).toBeVisible();
  await expect(owner.box).toHaveValue("One more thing");
});

test("text that the server has not saved outlasts a new sign-in", async ({ team: { owner, siteId }, page }) => {
  await owner.open(siteId);
  const cookies = await page.context().cookies();
  await page.context().clearCookies();
  await owner.box.fill("Half a thought");
  await page.goto("/sign-in");
  await page.context().addCookies(cookies);
  await owner.open(siteId);
  await expect(owner.box).toHaveValue("Half a thought");
});

test("a tab's next user does not get the last one's unsent text", async ({ team, page }) => {
  const next = await team.join("Editor", "editor");
  await team.owner.open(team.siteId);
  await page.context().clearCookies();
  await team.owner.box.fill("A private thought");
  await page.goto("/sign-in");
  await page.context().addCookies(await next.page.context().cookies());
  await page.goto("/");
  await expect(page.getByText("Bakery")).toBeVisible();
  await expect(async () => {
    expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain("A private thought");
  }).toPass();
});

test("leaving while a message is on its way asks first", async ({ team: { owner, siteId }, page }) => {
  await owner.open(siteId);
  await page.route("**/send_message", () => {});
  await owner.box.click();
  await owner.box.fill("Still in the post");
  await Promise.all([page.waitForRequest("**/send_message"), owner.box.press("Enter")]);
  const [question] = await Promise.all([page.waitForEvent("dialog"), page.close({ runBeforeUnload: true })]);
  expect(question.type()).toBe("beforeunload");
  await question.dismiss();
});
