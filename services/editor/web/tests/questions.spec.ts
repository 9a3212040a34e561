import { expect } from "@playwright/test";
import { test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { ask, Gate, read, write } from "./support/model";

test("a choice, a form and a command are each answered once, and show their answers", async ({ team, model, page }) => {
  const { owner, siteId } = team;
  const fields = [
    { label: "Town", required: true },
    { label: "Tables", kind: "number" },
    { label: "Delivers", kind: "boolean" },
  ];
  model.on("Restyle", [[ask({ kind: "choice", prompt: "Which mood?", options: ["Rustic", "Modern"] })]]);
  model.on("Rustic", [[ask({ kind: "form", prompt: "Tell me about the shop.", fields })]]);
  model.on("Town: Leeds", [[ask({ kind: "command", prompt: "This clears the old styles.", command: "rm -r styles" })]]);
  const card = (name: string) => page.getByRole("group", { name });
  await owner.open(siteId);
  await owner.send("Restyle");
  await expect(owner.button("Answer")).toBeEnabled();
  await owner.send("@compact");
  await expect(owner.transcript.getByRole("note")).toHaveCount(1);
  await owner.button("Answer").click();
  await expect(card("Question").getByRole("alert")).toHaveText("Choose an option.");
  await page.getByLabel("Rustic").check();
  await owner.button("Answer").click();

  await expect(card("Details needed")).toBeVisible();
  await inspect(page, "question-form");
  await page.getByLabel("Town").fill("Leeds");
  await page.getByLabel("Tables").fill("12");
  await page.getByLabel("Delivers").check();
  await owner.button("Submit").click();

  await expect(card("Run this command?")).toContainText("rm -r styles");
  await card("Run this command?").getByLabel("Comment").fill("Keep them");
  await card("Run this command?").getByRole("button", { name: "Decline" }).click();
  await expect(owner.transcript).toContainText("Done.");
  await page.reload();
  await expect(card("Question")).toHaveText(/Answered.*Rustic$/);
  await expect(card("Details needed")).toContainText("Tables: 12");
  await expect(card("Run this command?")).toHaveText(/Declined.*Keep them/);
  await expect(owner.button("Decline")).toHaveCount(0);
});

test("a plan is built once approved, from a card or from a reply in Plan mode", async ({ team, model, page }) => {
  const { owner, siteId } = team;
  model.on("Plan a menu", [["One page, with prices."]]);
  model.on("Plan a map", [[ask({ kind: "plan", prompt: "1. Draw a map" })]]);
  await owner.open(siteId);
  await owner.show("Code");
  for (const subject of ["menu", "map"]) {
    model.on("Build that plan", [[write(`${subject}.html`, "<h1>New</h1>")]]);
    await owner.choose("Mode: Build", "Plan");
    await owner.send(`Plan a ${subject}`);
    await owner.button("Approve and build").click();
    await expect(page.getByRole("navigation", { name: "Files" })).toContainText(`${subject}.html`);
    await expect(owner.button("Mode: Build")).toBeVisible();
  }
});

test("with the switch on, a wallet request reaches the browser's wallet", async ({ team, model, page }) => {
  const { owner, siteId } = team;
  model.on("Sign it", [
    [{ tool: "request_wallet", input: { prompt: "Free.", method: "personal_sign", params: ["0x68"] } }],
  ]);
  await page.goto(`/sites/${siteId}/settings`);
  await page.getByLabel("Let agents make wallet requests").check();
  await owner.button("Save").click();
  await expect(page.getByText("Settings saved")).toBeVisible();
  await owner.open(siteId);
  await owner.send("Sign it");
  await owner.button("Open wallet").click();
  await expect(page.getByRole("alert")).toContainText("no wallet");

  await page.evaluate(() => {
    const request = async ({ method, params }: { method: string; params: string[] }) => `${method} of ${params[0]}`;
    Object.assign(window, { ethereum: { request } });
  });
  await owner.button("Open wallet").click();
  await expect(page.getByRole("group", { name: "Wallet request" })).toHaveText(/Answered.*personal_sign of 0x68/s);
});

test("a stopped turn is continued", async ({ team, model }) => {
  const { owner, siteId } = team;
  model.on("Add a map", [[read("index.html")], ["Halfway.", new Gate()]]);
  model.on("Continue", [["The other half."]]);
  await owner.open(siteId);
  await owner.send("Add a map");
  await expect(owner.transcript).toContainText("Halfway.");
  await owner.button("Stop").click();
  await owner.button("Continue").click();
  await expect(owner.transcript.getByRole("article")).toHaveText([/Stopped/, /The other half/]);
});

test("a failed turn is tried again, and then unstuck", async ({ team, model }) => {
  const { owner, siteId } = team;
  model.on("Add a map", [new Error("Out of order.")]);
  await owner.open(siteId);
  await owner.send("Add a map");
  await owner.button("Try again").click();
  await expect(owner.transcript.getByText("This turn failed")).toHaveCount(2);
  model.forget();
  model.on("Get me unstuck", [["Found the cause."]]);
  await owner.button("Get me unstuck").click();
  await expect(owner.transcript).toContainText("Found the cause.");
  expect(JSON.stringify(model.lastRequest?.messages.at(-1))).toContain("Out of order.");
});

test("several options of one question can be chosen", async ({ team, model, page }) => {
  const { owner, siteId } = team;
  const options = ["Menu", "Map", "Hours"];
  model.on("Add pages", [[ask({ kind: "choice", prompt: "Which pages?", options, multiple: true })]]);
  await owner.open(siteId);
  await owner.send("Add pages");
  const card = page.getByRole("group", { name: "Question" });
  for (const name of ["Hours", "Menu"]) await card.getByRole("checkbox", { name }).check();
  await owner.button("Answer").click();
  await expect(owner.transcript).toContainText("Done.");
  await expect(card).toHaveText(/Answered.*pages\?\s*Menu\s*Hours$/);
  expect(model.lastRequest?.messages.at(-1)?.content).toMatch(/Menu.*Hours/s);
});
