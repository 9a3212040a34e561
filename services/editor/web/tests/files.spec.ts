import { expect } from "@playwright/test";
import { test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { write } from "./support/model";

test("an upload is locked against agents until it is unlocked, and history shows it all", async ({
  team,
  model,
  page,
}) => {
  const { owner, siteId } = team;
  model.on("Rewrite the terms", [[write("legal/terms.txt", "New terms\n")]]);
  await owner.open(siteId);
  await owner.button("Upload files").click();
  await page
    .getByRole("dialog")
    .getByLabel("Files")
    .setInputFiles({ name: "terms.txt", mimeType: "text/plain", buffer: Buffer.from("Our terms\n") });
  await page.getByLabel("Folder").fill("legal/");
  await inspect(page, "upload");
  await owner.confirm("Upload");
  await owner.button("terms.txt Locked").click();
  await expect(page.getByText("Owner: your team")).toBeVisible();
  await owner.send("Rewrite the terms");
  await expect(owner.transcript.getByLabel("Failed")).toBeVisible();
  await expect(owner.transcript).toContainText("Done.");

  await owner.choose("Locks", "Unlock this file");
  await expect(page.getByText("Owner: AI")).toBeVisible();
  await owner.choose("Locks", "Lock the folder legal");
  await expect(owner.button("terms.txt Locked")).toBeVisible();
  await owner.choose("Locks", "Unlock the folder legal");
  await expect(owner.button("terms.txt")).toBeVisible();
  await owner.send("Rewrite the terms");

  const landing = (await owner.show("History")).getByRole("listitem").filter({ hasText: "Rewrite the terms" });
  await landing.getByRole("button", { name: "Rewrite the terms" }).click();
  await expect(landing).toContainText("-Our terms+New terms");
  await landing.getByRole("button", { name: "Undo", exact: true }).click();
  await owner.confirm("Undo");
  await expect(landing).toContainText("Undone");
  await inspect(page, "history-diff");
});

test("a site starts from the chosen template, and what its agent notes can be forgotten", async ({
  team,
  model,
  page,
}) => {
  const { owner } = team;
  model.on("A florist", [[{ tool: "remember", input: { fact: "The shop closes on Mondays." } }]]);
  await page.goto("/");
  await page.getByRole("radio", { name: /^(Plain )?HTML/ }).check();
  await page.getByLabel("What shall we build?").fill("A florist");
  await owner.button("Build site").click();
  await owner.button("about.html").click();
  await expect(page.getByText("Owner: template")).toBeVisible();
  await expect(owner.transcript).toContainText("Done.");

  await owner.choose("Site options", "Site settings");
  await page.getByRole("row", { name: "closes on Mondays" }).getByRole("button", { name: "Forget" }).click();
  await expect(page.getByText("Nothing yet.")).toBeVisible();
});
