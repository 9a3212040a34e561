import { expect } from "@playwright/test";
import { strToU8, zipSync } from "fflate";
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
  await owner.show("Code");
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
  await owner.choose("Model: Standard", "Large");
  await owner.button("Build site").click();
  await owner.show("Code");
  await owner.button("about.html").click();
  await expect(page.getByText("Owner: template")).toBeVisible();
  await expect(owner.transcript).toContainText("Done.");
  expect(model.lastRequest?.model).toBe("large");

  await owner.choose("Site options", "Site settings");
  await page.getByRole("row", { name: "closes on Mondays" }).getByRole("button", { name: "Forget" }).click();
  await expect(page.getByText("Nothing yet.")).toBeVisible();
});

test("a site is imported from a zip, and what is not one is refused", async ({ team, page }) => {
  const { owner } = team;
  const archive = zipSync({
    "Florist/index.html": strToU8("<h1>Tulips</h1>"),
    "Florist/node_modules/left-over/index.js": strToU8(""),
    "__MACOSX/Florist/._index.html": strToU8(""),
  });
  const upload = async (buffer: Buffer) => {
    await page.getByLabel("Archive").setInputFiles({ name: "Florist.zip", mimeType: "application/zip", buffer });
    await owner.button("Import").click();
  };
  await page.goto("/");
  await owner.button("Import a zip").click();
  await upload(Buffer.from("Not an archive"));
  await expect(page.getByRole("alert")).toContainText(/zip|archive/);
  await inspect(page, "import");
  await upload(Buffer.from(archive));
  await expect(owner.preview.getByRole("heading")).toHaveText("Tulips");
  await expect(page).toHaveTitle("Florist · Plait");
  await owner.show("Code");
  await expect(page.getByRole("navigation", { name: "Files" })).toHaveText("index.html");
});

test("a search finds lines, and opens a file at one", async ({ team, call, page }) => {
  const { owner, siteId } = team;
  await call("write_file", { siteId, path: "prices.txt", content: `${"Roll\n".repeat(300)}Rye Loaf\n` });
  await owner.open(siteId);
  await owner.show("Code");
  await page.getByLabel("Search the files").fill("rye loaf");
  await page.getByRole("button", { name: "prices.txt:301" }).click();
  await expect(page.getByRole("region", { name: "Contents of prices.txt" }).getByText("Rye Loaf")).toBeInViewport();
  await inspect(page, "search");
});
