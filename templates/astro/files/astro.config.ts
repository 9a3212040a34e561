import { defineConfig } from "astro/config";
import { sitemap } from "./sitemap";
import { site } from "./src/site";

const siteUrl = process.env.SITE_URL || site.url;

export default defineConfig({
  site: siteUrl,
  output: "static",
  integrations: [sitemap(siteUrl)],
  // The toolbar would cover part of the preview.
  devToolbar: { enabled: false },
});
