import { expect } from "@playwright/test";
import { test } from "./support/fixtures";
import { read } from "./support/model";

test("markup from people and models stays text", async ({ team, model }) => {
  const { owner, siteId } = team;
  model.on("<b>bold</b>", [["<u>raw</u> ![chart](/icon.svg) [run](javascript:void(0)) and `code`"]], "<i>Title</i>");
  await owner.open(siteId);
  await owner.send("<b>bold</b>");
  await expect(owner.transcript).toContainText("<b>bold</b><u>raw</u> chart run and code");
  await expect(owner.transcript.locator("b, u, img, a")).toHaveCount(0);
  await expect(owner.tab("<i>Title</i>")).toBeVisible();
});

test("a long chat draws only its end, and the rest on request", async ({ team, model, call }) => {
  const { owner, siteId } = team;
  model.on("Request", [Array.from({ length: 12 }, () => read("index.html"))]);
  for (let number = 1; number <= 10; number++) {
    const { jobId } = await call("send_message", { siteId, text: `Request ${number}.` });
    await call("get_job", { siteId, jobId, waitSeconds: 60 });
  }
  await owner.open(siteId);
  const turns = owner.transcript.getByRole("article");
  await expect(turns).toHaveCount(8);
  await expect(turns.last().getByText("Done.")).toBeInViewport();
  await expect(turns.last().getByText("Read index.html")).toHaveCount(8);
  await turns.last().getByRole("button", { name: "Show 4 earlier steps" }).click();
  await expect(turns.last().getByText("Read index.html")).toHaveCount(12);

  await turns.first().scrollIntoViewIfNeeded();
  await expect(turns).toHaveCount(10);
  await turns.nth(1).getByRole("button", { name: "Fork into a new chat" }).click();
  await expect(turns).toHaveText([/Request 1\./, /Request 2\./]);
});
