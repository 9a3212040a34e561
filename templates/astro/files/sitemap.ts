import { writeFileSync } from "node:fs";
import type { AstroIntegration } from "astro";

/** Writes sitemap.xml from the pages that were built, so dynamic routes are listed too. */
export const sitemap = (siteUrl: string): AstroIntegration => ({
  name: "sitemap",
  hooks: {
    "astro:build:done": ({ pages, dir }) => {
      const entries = pages
        .filter(({ pathname }) => !/^404\/?$/.test(pathname))
        .map(({ pathname }) => new URL(`/${pathname}`, siteUrl).href.replaceAll("&", "&amp;"))
        .sort()
        .map((url) => `  <url><loc>${url}</loc></url>`);
      writeFileSync(
        new URL("sitemap.xml", dir),
        `<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
${entries.join("\n")}
</urlset>
`,
      );
    },
  },
});
