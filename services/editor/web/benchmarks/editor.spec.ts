// Prints figures, and judges none of them: they depend on the machine.
import { gzipSync } from "node:zlib";
import { expect, type Page } from "@playwright/test";
import { test } from "../tests/support/fixtures";
import { Gate, read, type Reply } from "../tests/support/model";

const OPENINGS = 15;
const SCROLLED_PX_PER_FRAME = 60;
const SCROLLED_FRAMES = 600;
const PIECES_PER_SECOND = 50;

const percentile = (values: number[], share: number) =>
  (values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? NaN).toFixed(1);

test("script in the first load of a site", async ({ team, page }) => {
  const scripts: Promise<Buffer>[] = [];
  page.on("response", (response) => {
    const isOurs = response.frame() === page.mainFrame() && response.request().resourceType() === "script";
    if (isOurs) scripts.push(response.body());
  });
  await team.owner.open(team.siteId);
  await expect(page.getByText("Loading…")).toHaveCount(0);
  const bytes = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script, { level: 9 }).length, 0);
  console.log(`First load: ${(bytes / 1000).toFixed(1)} KB of gzipped script in ${scripts.length} files`);
});

test("a long chat, opened and scrolled", async ({ team: { owner, siteId }, model, call, run, page }) => {
  // Each turn makes 25 blocks: 21 steps, two texts and two counts of tokens.
  const summary = "The page now has:\n\n- a **menu**, in `menu.html`\n- prices for each item";
  model.on("Request", [["Looking around.", ...Array.from({ length: 21 }, () => read("index.html"))], [summary]]);
  const chatOf = async (blocks: number) => {
    const { chatId } = await call("create_chat", { siteId, title: `${blocks} blocks` });
    for (let held = 0; held < blocks;) {
      await run({ siteId, chatId, text: "Request" });
      held += (await call("list_messages", { siteId, chatId, limit: 1 })).messages[0]?.blocks.length ?? NaN;
    }
    return { chatId, blocks, times: [] as number[] };
  };
  const [short, long] = [await chatOf(50), await chatOf(5_000)];

  await page.addInitScript(noteFirstTurnDrawn);
  for (let round = 0; round < OPENINGS; round++) {
    for (const { chatId, times } of [short, long]) {
      await page.goto(`/sites/${siteId}?chat=${chatId}`);
      times.push(await page.evaluate(() => window.firstTurnDrawn));
    }
  }
  for (const { blocks, times } of [short, long])
    console.log(`Opening ${blocks} blocks: median ${percentile(times, 0.5)} ms, slowest ${percentile(times, 1)} ms`);

  const pieces = Array.from({ length: 60 * PIECES_PER_SECOND }, () => new Gate());
  const stream: Reply = pieces.flatMap((gate, index) => [gate, index % 60 === 59 ? "end.\n\n" : "word "]);
  model.on("Stream", [stream]);
  const others = await Promise.all([1, 2].map(async () => (await call("create_chat", { siteId })).chatId));
  for (const chatId of [long.chatId, short.chatId, ...others])
    await call("send_message", { siteId, chatId, text: "Stream" });
  const pacer = setInterval(() => pieces.shift()?.open(), 1000 / PIECES_PER_SECOND);
  await expect(page.getByLabel("Running")).toHaveCount(4);
  await expect(owner.transcript).toContainText("word");
  const frames = await scrollBack(page);
  await expect(page.getByLabel("Running")).toHaveCount(4);
  clearInterval(pacer);
  pieces.forEach((gate) => gate.open());
  console.log(
    `Scrolling back through ${await page.locator("article").count()} turns while four chats stream: frames of ` +
      `${percentile(frames, 0.5)} ms (median), ${percentile(frames, 0.95)} ms (95th percentile), ` +
      `${percentile(frames, 1)} ms (longest); ${frames.filter((ms) => ms > 25).length} of ${frames.length} late`,
  );
});

declare global {
  interface Window {
    /** Milliseconds from the start of the navigation. */
    firstTurnDrawn: Promise<number>;
  }
}

function noteFirstTurnDrawn() {
  window.firstTurnDrawn = new Promise((resolve) => {
    const look = () =>
      document.querySelector("article") ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look);
    look();
  });
}

/** The time from each frame to the next. */
const scrollBack = (page: Page) =>
  page.getByRole("region", { name: "Messages" }).evaluate(
    async (list, { step, count }) => {
      const times: number[] = [];
      for (let before = await new Promise(requestAnimationFrame); times.length < count;) {
        list.scrollBy({ top: -step });
        const now = await new Promise(requestAnimationFrame);
        times.push(now - before);
        before = now;
      }
      return times;
    },
    { step: SCROLLED_PX_PER_FRAME, count: SCROLLED_FRAMES },
  );
