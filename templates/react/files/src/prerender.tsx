// Runs in Node as the last step of the build.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { renderToStaticMarkup, renderToString } from "react-dom/server";
import { StaticRouter } from "react-router";
import { App } from "./App";
import { fullTitle } from "./components/PageHead";
import { routes } from "./routes";
import { site } from "./site";

const siteUrl = process.env.SITE_URL || site.url;
const shell = readFileSync("dist/index.html", "utf8");
const urls = new Set<string>();

function write(name: string, text: string) {
  const file = join("dist", name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

for (const { path, title, description } of routes) {
  const notFound = path === "*";
  if (!notFound && !/^\/[\p{L}\p{N}_/-]*$/u.test(path)) {
    throw new Error(`Cannot prerender "${path}": use a fixed path such as "/about"`);
  }
  const folder = path.replace(/\/?$/, "/");
  const url = new URL(folder, siteUrl).href;
  if (urls.has(url)) throw new Error(`Two pages have the path "${path}"`);
  if (!notFound) urls.add(url);

  const head = renderToStaticMarkup(
    <>
      <title>{fullTitle(title)}</title>
      <meta name="description" content={description} />
      <meta property="og:title" content={fullTitle(title)} />
      <meta property="og:description" content={description} />
      {notFound ? <meta name="robots" content="noindex" /> : <link rel="canonical" href={url} />}
    </>,
  );
  const body = renderToString(
    <StaticRouter location={notFound ? "/404.html" : path}>
      <App />
    </StaticRouter>,
  );
  // Given a string, replace() would treat "$&" in a page's text as a pattern.
  const html = shell.replace("<!--page-head-->", () => head).replace("<!--page-body-->", () => body);
  write(notFound ? "404.html" : `${folder}index.html`, html);
}

write(
  "sitemap.xml",
  `<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
${[...urls].sort().map((url) => `  <url><loc>${url}</loc></url>`).join("\n")}
</urlset>
`,
);
write("robots.txt", `User-agent: *\nAllow: /\n\nSitemap: ${new URL("/sitemap.xml", siteUrl)}\n`);
