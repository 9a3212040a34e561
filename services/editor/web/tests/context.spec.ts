import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { Gate, read, write } from "./support/model";

test("files are attached by button, paste and drop, and a refused one is named", async ({ team, model, page }) => {
  const { owner, siteId } = team;
  await owner.open(siteId);
  const picture = await owner.box.screenshot();
  const chooser = page.waitForEvent("filechooser");
  await owner.button("Attach images, PDFs or text").click();
  await (
    await chooser
  ).setFiles([
    { name: "sketch.png", mimeType: "image/png", buffer: picture },
    { name: "tool.bin", mimeType: "application/octet-stream", buffer: Buffer.from([0, 159, 146, 0, 1]) },
  ]);
  await expect(page.getByText("tool.bin cannot be attached")).toBeVisible();
  await owner.box.evaluate((box) => {
    const holding = (name: string) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([`Text of ${name}`], name));
      return transfer;
    };
    box.dispatchEvent(new ClipboardEvent("paste", { bubbles: true, clipboardData: holding("pasted.txt") }));
    box.dispatchEvent(new DragEvent("drop", { bubbles: true, dataTransfer: holding("dropped.txt") }));
  });
  await expect(owner.attachments).toHaveCount(3);
  await expect(page.getByLabel("Uploading")).toHaveCount(0);
  await page.reload();
  await expect(owner.attachments).toHaveText(["sketch.png", "pasted.txt", "dropped.txt"]);
  await owner.choose("Model: Standard", "Demo");
  await expect(page.getByText("This model is a scripted stand-in")).toBeVisible();
  await owner.choose("Model: Demo", "Large");
  await expect(owner.button("Model: Large")).toBeVisible();

  await owner.box.pressSequentially("Match @site.c");
  await expect(page.getByRole("option")).toHaveText(["styles/site.css"]);
  await owner.box.press("Enter");
  await expect(owner.box).toHaveValue("Match @styles/site.css ");
  await owner.box.press("Enter");
  await expect(owner.transcript).toContainText("Done.");
  expect(model.lastRequest?.model).toBe("large");
  for (const part of ["Text of pasted.txt", "Text of dropped.txt", "color: brown", "image/png"])
    expect(JSON.stringify(model.lastRequest)).toContain(part);
  await expect(page.getByRole("img", { name: "sketch.png" })).toHaveJSProperty(
    "naturalWidth",
    picture.readUInt32BE(16),
  );
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "pasted.txt" }).click();
  expect(await readFile(await (await download).path(), "utf8")).toBe("Text of pasted.txt");
  await inspect(page, "attachments", async () => {
    await owner.box.fill("");
    await owner.box.press("@");
    await expect(page.getByRole("option")).toHaveCount(5);
  });
});

test("the @ menu exports, undoes and compacts", async ({ team, model, page }) => {
  const { owner, siteId } = team;
  model.on("Add a menu", [[write("menu.html", "<h1>Menu</h1>")], ["The menu is up."]]);
  await owner.open(siteId);
  await owner.show("Code");
  await owner.send("Add a menu");
  await expect(owner.button("Undo this turn")).toBeVisible();

  const download = page.waitForEvent("download");
  await owner.send("@exp");
  expect(await readFile(await (await download).path(), "utf8")).toContain("The menu is up.");
  await owner.box.fill("@");
  await owner.box.press("ArrowDown");
  await owner.box.press("Enter");
  await owner.confirm("Undo");
  await expect(page.getByRole("navigation", { name: "Files" })).not.toContainText("menu.html");
  await expect(owner.transcript.getByRole("note")).toHaveCount(1);
  await expect(owner.button("Undo this turn")).toBeHidden();
  await owner.send("@compact");
  await expect(owner.transcript.getByRole("note")).toHaveCount(2);
  await expect(owner.box).toHaveValue("");
});

test("a message steers the running turn, from the composer or the queue", async ({ team, model }) => {
  const { owner, siteId } = team;
  const pause = new Gate();
  model.on("Restyle", [["Looking.", pause, read("index.html")], ["All three done."]]);
  await owner.open(siteId);
  await owner.send("Restyle");
  await expect(owner.transcript).toContainText("Looking.");
  await owner.box.fill("In blue");
  await owner.choose("Other ways to send", "Steer");
  await expect(owner.queue).toHaveCount(1);
  await owner.send("And larger");
  await owner.choose("Options for queued message 2", "Steer");
  await expect(owner.queue).toHaveText([/Joins the running turn/, /Joins the running turn/]);
  pause.open();
  await expect(owner.transcript.getByRole("article")).toHaveText([/Restyle.*In blue.*And larger.*All three done/]);
  await expect(owner.queue).toHaveCount(0);
});
