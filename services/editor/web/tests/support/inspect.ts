import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

const sizes = { desktop: { width: 1440, height: 900 }, phone: { width: 390, height: 844 } };
const looks = (["desktop", "phone"] as const).flatMap((size) =>
  (["light", "dark"] as const).map((colorScheme) => ({ size, colorScheme })),
);

/** With a folder named here, every screen is checked in all four looks, and pictured. */
const pictures = process.env.PLAIT_SCREENSHOTS;
let screens = 0;

async function resize(page: Page, size: keyof typeof sizes) {
  await page.setViewportSize(sizes[size]);
  // The layout follows the new size on the next frame.
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
}

/** Checks what is on screen for accessibility and overflow. To stay quick, screens take turns through the looks. */
export async function inspect(page: Page, name: string, prepare?: () => Promise<unknown>) {
  const turn = screens++ % looks.length;
  for (const { size, colorScheme } of looks.filter((_, index) => pictures || index === turn)) {
    await page.emulateMedia({ colorScheme });
    await resize(page, size);
    await prepare?.();
    await expect(page.getByText("Loading…")).toHaveCount(0);
    const label = `${name}-${size}-${colorScheme}`;
    if (pictures) await page.screenshot({ path: join(pictures, `${label}.png`), fullPage: true });

    // Toasts fade in and out, and cannot be measured halfway.
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().exclude("[data-sonner-toaster]").analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect
      .soft(
        serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
        label,
      )
      .toEqual([]);
    expect
      .soft(await page.evaluate(() => document.documentElement.scrollWidth), label)
      .toBeLessThanOrEqual(sizes[size].width);
  }
  await resize(page, "desktop");
}
