import { expect } from "@playwright/test";
import { files, test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { Gate, plan, read, write } from "./support/model";

test("markup from people and models stays text", async ({ team, model }) => {
  const { owner, siteId } = team;
  model.on("<b>bold</b>", [["<u>raw</u> ![chart](/icon.svg) [run](javascript:void(0)) and `code`"]], "<i>Title</i>");
  await owner.open(siteId);
  await owner.send("<b>bold</b>");
  await expect(owner.transcript).toContainText("<b>bold</b> Plait<u>raw</u> chart run and code");
  await expect(owner.transcript.locator("b, u, img, a")).toHaveCount(0);
  await expect(owner.tab("<i>Title</i>")).toBeVisible();
});

test("a reply shows its thinking, its latest to-do list, its diffs and where to go next", async ({
  team,
  model,
  call,
  page,
}) => {
  const { owner, siteId } = team;
  const [thinking, writing] = [new Gate(), new Gate()];
  const suggestion = { tool: "suggest_section", input: { section: "history", label: "See the history" } };
  model.on("Warm it up", [
    [{ thinking: "The heading is cold." }, thinking, plan({ Reword: "active", Check: "pending" })],
    [
      write("index.html", files["index.html"].replace("Fresh", "Warm")),
      writing,
      plan({ Reword: "done", Check: "done" }),
      suggestion,
    ],
  ]);
  await owner.open(siteId);
  await call("send_message", {
    siteId,
    text: "Warm it up",
    elements: [{ html: "<h1>Fresh</h1>", path: "index.html", line: 4 }],
    errors: [{ message: "x is not defined", page: "/" }],
  });
  await expect(owner.transcript).toContainText("Element in index.html:4Error on /: x is not defined");
  await expect(owner.transcript).toContainText("The heading is cold.");
  thinking.open();
  await expect(owner.transcript).toContainText("0 of 2 done");
  await expect(owner.transcript).toContainText("Writing a file…");
  writing.open();
  await expect(owner.transcript.getByText(/of 2 done/)).toHaveText("2 of 2 done");
  await expect(owner.transcript).toContainText("Checkpoint");
  await owner.transcript.getByRole("button", { name: "Edited index.html" }).click();
  await expect(owner.transcript).toContainText("-<h1>Fresh bread</h1>+<h1>Warm bread</h1>");
  await owner.button("See the history").click();
  await expect(page.getByRole("tabpanel", { name: "History" })).toContainText("Warm it up");
  await inspect(page, "reply");
});

test("a long chat draws only its end, and the rest on request", async ({ team, model, run }) => {
  const { owner, siteId } = team;
  model.on("Request", [Array.from({ length: 12 }, () => read("index.html"))]);
  for (let number = 1; number <= 10; number++) await run({ siteId, text: `Request ${number}.` });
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

test("Markdown too tangled to parse is shown as it was written", async ({ team: { owner, siteId }, model, run }) => {
  await owner.open(siteId);
  for (const [text, reply] of [
    ["Quote", `${">".repeat(5_000)} deep`],
    ["Stress", `${"*a ".repeat(5_000)}${" a*".repeat(5_000)}`],
  ] as const) {
    model.on(text, [[reply]]);
    await run({ siteId, text });
    await expect(owner.transcript).toContainText(reply);
  }
});
