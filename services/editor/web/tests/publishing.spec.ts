import { expect } from "@playwright/test";
import { test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { listen } from "./support/listen";
import { Gate, write } from "./support/model";

test("a site is published, rolled back, redirected and taken offline", async ({ team, call, model, page }) => {
  const { owner, siteId } = team;
  const status = page.getByRole("region", { name: "Status" });
  const releases = page.getByRole("list", { name: "Releases" }).getByRole("listitem");
  const pause = new Gate();
  model.on("Say warm", [[write("index.html", "<h1>Warm bread</h1>")], [pause, "Done."]]);
  await owner.open(siteId);
  await owner.send("Say warm");
  await expect(owner.preview.getByRole("heading")).toHaveText("Warm bread");
  await expect(page.getByLabel("Running")).toBeVisible();
  await owner.button("Publish").click();
  await owner.confirm("Continue");
  await owner.button("Publish now").click();
  const url = String(await status.getByRole("link").getAttribute("href"));
  const stranger = (await team.visitor()).page;
  const expectOnline = (path: string, text: string) =>
    expect(async () => expect(await (await stranger.goto(new URL(path, url).href))?.text()).toContain(text)).toPass();
  await expectOnline("/", "Fresh bread");

  pause.open();
  await expect(status).toContainText("Newer changes to publish");
  await owner.button("Publish now").click();
  await expect(status).toContainText("Up to date");
  await expectOnline("/", "Warm bread");
  await releases.last().getByRole("button", { name: "Put online" }).click();
  await owner.confirm("Put online");
  await expect(releases).toHaveText([/^Release 2.*Put online/s, /^Release 1.*Online/s]);
  await expectOnline("/", "Fresh bread");
  await inspect(page, "releases");

  await page.getByRole("tab", { name: "Settings" }).click();
  await page.getByLabel("Redirects").fill("/old");
  await owner.button("Save").click();
  await expect(page.getByRole("alert")).toContainText("Line 1");
  await page.getByLabel("Redirects").fill("/old /styles/site.css 302");
  await owner.button("Save").click();
  await expectOnline("/old", "color: brown");
  await inspect(page, "publish-settings");

  await page.getByRole("tab", { name: "Releases" }).click();
  await owner.choose("Publishing options", "Unpublish");
  await owner.confirm("Unpublish");
  await expect(status).toContainText("Not online");
  expect((await call("list_publishes", { siteId })).live).toBeNull();
});

test("a build's log streams, it can be stopped, and its failure goes to a chat", async ({ team, call, page }) => {
  const { owner, siteId } = team;
  const log = page.getByRole("region", { name: "Log" });
  const publishWith = async (buildCommand: string) => {
    await call("set_publish_settings", { siteId, settings: { buildCommand } });
    await owner.button("Publish now").click();
  };
  await owner.open(siteId);
  await owner.show("Publishing");
  await publishWith("for n in $(seq 600); do echo Crème $n; sleep 0.2; done");
  await expect(log).toContainText(/Crème 1\s+Crème 2\s+Crème 3\s+Crème 4\s+Crème 5\s+Crème 6\s/);
  await owner.button("Stop").click();
  await expect(page.getByText("Stopped", { exact: true })).toBeVisible();

  await publishWith("echo Out of $((1 + 2)) eggs; exit 1");
  await expect(owner.button("Fix with AI")).toBeVisible();
  await inspect(page, "publish-failed");
  await owner.button("Fix with AI").click();
  await owner.transcript.getByRole("button", { name: /^Error/ }).click();
  await expect(owner.transcript).toContainText("Out of 3 eggs");
});

test("a chat's publish card follows the real outcome", async ({ team, call, model }) => {
  const { owner, siteId } = team;
  const publish = { tool: "publish", input: {} };
  const turn = owner.transcript.getByRole("article").last();
  model.on("Go live", [[write("menu.html", "<h1>Menu</h1>"), publish]]);
  model.on("Once more", [[publish]]);
  model.on("Break it", [
    [write("data.json", "{"), publish],
    ["Nearly.", new Gate()],
  ]);
  await owner.open(siteId);
  await owner.send("Go live");
  await expect(turn).toContainText("Published your site");
  await expect(turn.getByRole("link")).toContainText("bakery-");

  await call("set_publish_settings", { siteId, settings: { buildCommand: "exit 1" } });
  await owner.send("Once more");
  await expect(turn).toContainText("Publish failed");

  await owner.send("Break it");
  await expect(turn).toContainText("Nearly.");
  await owner.button("Stop").click();
  await expect(turn).toContainText("Publish not started");
  await inspect(owner.page, "publish-cards");
});

test("a domain is verified by its records, and a deploy hook publishes", async ({ team, dns, page }) => {
  const { owner, siteId } = team;
  await owner.open(siteId);
  await owner.show("Publishing");
  await page.getByRole("tab", { name: "Domains" }).click();
  await owner.button("Add domain").click();
  await page.getByRole("dialog").getByLabel("Domain").fill("https://www.example.com/");
  await owner.confirm("Add domain");
  await expect(page.getByRole("region", { name: "CNAME record" })).toContainText(/www\.example\.com.*bakery-/);
  await owner.button("Verify").click();
  await expect(page.getByRole("alert")).toContainText("www.example.com");
  await inspect(page, "domains");
  dns.text = await page.getByRole("region", { name: "TXT record" }).getByRole("code").last().innerText();
  await owner.button("Verify").click();
  await page.getByRole("button", { name: "Serves the site" }).click();
  await owner.button("Remove").click();
  await owner.confirm("Remove");
  await expect(page.getByText("There are no domains yet.")).toBeVisible();

  await page.getByRole("tab", { name: "Deploy hooks" }).click();
  await owner.button("New hook").click();
  await page.getByLabel("Name").fill("Nightly");
  await owner.button("Create hook").click();
  await expect(page.getByRole("textbox", { name: "Address" })).toHaveValue(/^http/);
  await owner.confirm("Done");
  await owner.button("Trigger now").click();
  await expect(page.getByRole("row", { name: "Nightly" })).toContainText("Last used");
  await inspect(page, "deploy-hooks");
  await page.getByRole("tab", { name: "Releases" }).click();
  await expect(page.getByRole("list", { name: "Releases" })).toContainText(/Nightly.*Online/);
});

test("a webhook is tested, replayed with a rotated secret, and deleted", async ({ team, page }) => {
  const { owner, siteId } = team;
  const signatures: string[][] = [];
  const receiver = await listen((request, response) => {
    signatures.push(String(request.headers["webhook-signature"]).split(" "));
    response.end("Thank you");
  });
  const secret = page.getByRole("textbox", { name: "Secret" });
  await owner.open(siteId);
  await owner.show("Publishing");
  await page.getByRole("tab", { name: "Webhooks" }).click();
  await owner.button("New webhook").click();
  await page.getByRole("textbox", { name: "Address" }).fill(receiver.url);
  await inspect(page, "new-webhook");
  await owner.button("Create webhook").click();
  await expect(secret).toHaveValue(/^whsec_/);
  await owner.confirm("Done");
  await owner.choose("Webhook options", "Send a test event");
  await expect(page.getByText("Delivered")).toBeVisible();

  await owner.choose("Webhook options", "Rotate secret");
  await owner.button("Rotate").click();
  await expect(secret).toHaveValue(/^whsec_/);
  await owner.confirm("Done");
  await owner.button("Replay").click();
  await page.getByRole("button", { name: /webhook\.test.*2 attempts/ }).click();
  await expect(page.getByText("Thank you")).toHaveCount(2);
  expect(signatures.map((each) => each.length)).toEqual([1, 2]);
  await inspect(page, "webhooks");

  await owner.choose("Webhook options", "Delete");
  await owner.confirm("Delete");
  await expect(page.getByText("There are no webhooks yet.")).toBeVisible();
  receiver.close();
});
