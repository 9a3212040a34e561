import { expect } from "@playwright/test";
import { test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { Gate, write } from "./support/model";

test("an agent's task is reviewed, settles its conflict, and is applied", async ({ team, model, call, page }) => {
  const { owner, siteId } = team;
  const path = "styles/site.css";
  model.on("Hand it over", [[{ tool: "start_task", input: { title: "New colours", brief: "Recolour the headings" } }]]);
  model.on("Recolour", [[write(path, "h1 {\n  color: teal;\n}\n")], ["Headings are teal."]]);
  model.on("Settle", [[write(path, "h1 {\n  color: navy;\n}\n")]]);
  await owner.open(siteId);
  await owner.send("Hand it over");
  await expect(owner.transcript).toContainText("Ready for review");
  await expect(owner.transcript.getByRole("note")).toContainText("Headings are teal.");
  await owner.button("Open task").first().click();
  const pane = page.getByRole("tabpanel", { name: "Tasks" });
  await expect(pane).toContainText("+  color: teal;");

  await call("write_file", { siteId, path, content: "h1 {\n  color: red;\n}\n" });
  await owner.button("Apply").click();
  await expect(pane.getByRole("alert")).toContainText("Same lines changed");
  await inspect(page, "task");
  await owner.button("Message the agent").click();
  await owner.confirm("Send");
  await expect(pane).toContainText("+  color: navy;");
  await owner.button("Apply").click();
  await expect(pane.getByRole("region", { name: "Task transcript" })).toContainText("Headings are teal.");
  await expect.poll(async () => (await call("read_file", { siteId, path })).content).toContain("navy");
});

test("further tasks queue only with consent, and can be discarded", async ({ team, model, call, page }) => {
  const { owner, siteId } = team;
  const pause = new Gate();
  model.on("Slow work", [[pause, "Done."]]);
  model.on("Add a map", [[write("map.html", "<h1>Map</h1>")]]);
  model.on("Hand it over", [[{ tool: "start_task", input: { title: "Map", brief: "Add a map" } }]]);
  for (const title of ["First", "Second"]) await call("start_task", { siteId, title, text: "Slow work" });
  await owner.open(siteId);
  const pane = await owner.show("Tasks");
  await owner.box.fill("Third");
  await owner.choose("Other ways to send", "Run as a background task");
  await owner.confirm("Queue task");
  await expect(owner.box).toHaveValue("");
  await owner.send("Hand it over");
  await expect(pane.getByRole("listitem")).toHaveText([/Needs your consent/, /Queued/, /Running/, /Running/]);
  await inspect(page, "tasks");

  await pane.getByRole("button", { name: "Map" }).click();
  await expect(pane).toContainText("Add a map");
  await owner.button("Queue task").click();
  pause.open();
  await expect(pane).toContainText("+<h1>Map</h1>");
  await owner.button("Discard").click();
  await owner.confirm("Discard");
  await expect(pane).toContainText("Discarded");
});
