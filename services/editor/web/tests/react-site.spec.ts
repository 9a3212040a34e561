// The React template, with its real dev server and its real build.
import { expect } from "@playwright/test";
import { test as base } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { Gate, write } from "./support/model";

const HERO = "src/components/Hero.tsx";
/** For what includes installing packages, or a build. */
const SLOW = { timeout: 180_000 };

const test = base.extend<{ site: { siteId: string; hero: string } }>({
  site: async ({ team: { workspaceId }, call, run, model }, provide) => {
    const { siteId } = await call("create_site", { workspaceId, name: "Florist", template: "react" });
    const { content: hero } = await call("read_file", { siteId, path: HERO });
    model.on("Start", [[write("NOTES.md", "A florist.\n")]]);
    await run({ siteId, text: "Start" });
    await provide({ siteId, hero });
  },
});

test("the preview follows the live chat without a reload, through any edge", async ({
  team: { owner },
  site: { siteId, hero },
  model,
  call,
  stack,
  page,
}) => {
  const heading = owner.preview.getByRole("heading", { level: 1 });
  const markWindow = () => heading.evaluate(() => Reflect.set(window, "marker", "kept"));
  const expectInPlace = async (text: string) => {
    await expect(heading).toContainText(text);
    expect(await heading.evaluate(() => Reflect.get(window, "marker"))).toBe("kept");
  };
  const openAndListen = async () => {
    const connected = page.waitForEvent("console", {
      predicate: (line) => line.text() === "[vite] connected.",
      ...SLOW,
    });
    await owner.open(siteId);
    await connected;
    await expect(heading).toContainText("Something good", SLOW);
  };
  const startChat = async (title: string) => {
    const [first, second] = [new Gate(), new Gate()];
    const saying = (words: string) => write(HERO, hero.replace("Something good", words));
    model.on(title, [[first, saying(title)], [second, saying(`More ${title}`)], [new Gate()]]);
    const { chatId } = await call("create_chat", { siteId, title });
    await call("send_message", { siteId, chatId, text: title });
    await expect(owner.tab(title).getByLabel("Running")).toBeVisible();
    return { first, second };
  };
  await openAndListen();
  const [roses, tulips] = [await startChat("Roses"), await startChat("Tulips")];

  await test.step("through the edge beside the preview", async () => {
    await markWindow();
    tulips.first.open();
    roses.first.open();
    await expectInPlace("Roses");
    await owner.choose("Live: Roses", "Tulips");
    await expectInPlace("Tulips");
    await owner.choose("Live: Tulips", "Merged site only");
    await expectInPlace("Something good");
  });

  let edge = await stack.startEdge();
  await test.step("through an edge in another process", async () => {
    await page.route("**/get_preview", async (route) => {
      const preview = await (await route.fetch()).json();
      await route.fulfill({ json: { ...preview, url: Object.assign(new URL(preview.url), { port: edge.port }).href } });
    });
    await openAndListen();
    expect(await heading.evaluate(() => location.port)).toBe(edge.port);
    await markWindow();
    await owner.choose("Merged site only", "Roses");
    await expectInPlace("Roses");
    roses.second.open();
    await expectInPlace("More Roses");
    await owner.choose("Live: Roses", "Tulips");
    await expectInPlace("Tulips");
    await owner.choose("Live: Tulips", "Merged site only");
    await expectInPlace("Something good");
  });

  await test.step("a dead hot-reload socket is shown, and heals", async () => {
    const warning = page.getByText("This page is not getting changes");
    await edge.kill();
    await expect(warning).toBeVisible();
    await owner.choose("Merged site only", "Tulips");
    tulips.second.open();
    edge = await stack.startEdge(edge.port);
    await expect(heading).toContainText("More Tulips");
    await expect(warning).toBeHidden();
  });

  await test.step("a restart brings the page back", async () => {
    await owner.choose("Preview options", "Restart");
    await expect(async () => expect(await heading.evaluate(() => "marker" in window)).toBe(false)).toPass(SLOW);
    await expect(heading).toBeVisible(SLOW);
  });

  // Or the page would go on asking the edge that is about to end.
  await page.goto("about:blank");
  await edge.kill();
});

test("an element is picked, changed by a chat, and published", async ({
  team: { owner, visitor },
  site: { siteId, hero },
  model,
  page,
}) => {
  const line = hero.split("\n").findIndex((text) => text.includes("<p ")) + 1;
  const paragraph = owner.preview.getByText("This site is ready for an idea");
  model.on("Say that we deliver", [[write(HERO, hero.replace("This site is ready for an idea", "We deliver daily"))]]);
  await owner.open(siteId);
  await expect(paragraph).toBeVisible(SLOW);
  await owner.button("Pick an element").click();
  await expect(paragraph).toHaveCSS("cursor", "crosshair");
  await paragraph.click();
  await expect(owner.attachments).toHaveText([`Element in ${HERO}:${line}`]);
  await inspect(page, "picked");
  await owner.send("Say that we deliver");
  await expect(owner.preview.getByText("We deliver daily")).toBeVisible();
  await expect(owner.button("Undo this turn")).toHaveCount(2, SLOW);
  expect(JSON.stringify(model.lastRequest)).toContain("This site is ready for an idea");

  await owner.button("Publish").click();
  await owner.button("Publish now").click();
  const address = page.getByRole("region", { name: "Status" }).getByRole("link");
  await expect(address).toBeVisible(SLOW);
  await expect(page.getByRole("region", { name: "Log" })).toContainText("vite");
  const stranger = await visitor();
  await stranger.page.goto(String(await address.getAttribute("href")));
  await expect(stranger.page.getByText("We deliver daily")).toBeVisible();
});
