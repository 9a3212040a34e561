import { expect, type Page } from "@playwright/test";

/** The site page, as one person uses it. */
export class Editor {
  constructor(readonly page: Page) {}

  get box() {
    return this.page.getByRole("textbox", { name: "Message", exact: true });
  }

  get transcript() {
    return this.page.getByRole("region", { name: "Messages" });
  }

  get queue() {
    return this.page.getByRole("region", { name: "Queue" }).getByRole("listitem");
  }

  get attachments() {
    return this.page.getByRole("list", { name: "Attachments" }).getByRole("listitem");
  }

  get preview() {
    return this.page.frameLocator("iframe");
  }

  tab(title: string) {
    return this.page.getByRole("navigation", { name: "Chats" }).getByRole("link", { name: title });
  }

  button(name: string) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async show(pane: "Preview" | "Code" | "Tasks" | "History" | "Publishing") {
    await this.page.getByRole("tab", { name: pane }).click();
    return this.page.getByRole("tabpanel", { name: pane });
  }

  async open(siteId: string, chatId = "main") {
    await this.page.goto(`/sites/${siteId}?chat=${chatId}`);
    await expect(this.box).toBeVisible();
  }

  async switchTo(title: string) {
    await this.tab(title).click();
    await expect(this.tab(title)).toHaveAttribute("aria-current", "page");
  }

  async startChat() {
    const before = this.page.url();
    await this.button("New chat").click();
    await this.page.waitForURL((url) => url.href !== before);
    await expect(this.tab("New chat")).toHaveAttribute("aria-current", "page");
  }

  async send(text: string) {
    await this.box.fill(text);
    await this.box.press("Enter");
  }

  async choose(menu: string, item: string) {
    await this.button(menu).click();
    await this.page.getByRole("menuitem", { name: item }).click();
  }

  async confirm(action: string) {
    await this.page.getByRole("dialog").getByRole("button", { name: action }).click();
    await expect(this.page.getByRole("dialog")).toBeHidden();
  }
}
