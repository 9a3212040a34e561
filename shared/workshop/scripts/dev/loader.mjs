// Vite takes plugins only from its caller or the site's config. Its CLI, Astro and custom servers all end up in
// `_createServer`, so that is wrapped as Vite loads. A Vite that has no such function runs as it is.

const VITE_CHUNK = /\/(?:rolldown-)?vite\/dist\/node\/chunks\/[^/]+\.js$/;
const PLUGIN = new URL("vite-plugin.mjs", import.meta.url);

const WRAPPER = `
{
  const create = _createServer;
  _createServer = async (config, ...rest) => {
    const { withPlugin } = await import(${JSON.stringify(PLUGIN)});
    const toolchain = {
      vite: await import("../index.js"),
      traverseHtml: typeof traverseHtml === "function" ? traverseHtml : undefined,
    };
    return create(withPlugin(config, toolchain), ...rest);
  };
}`;

/** @type {import("node:module").LoadHook} */
export async function load(url, context, nextLoad) {
  const loaded = await nextLoad(url, context);
  if (!VITE_CHUNK.test(url) || !loaded.source) return loaded;
  const source = typeof loaded.source === "string" ? loaded.source : new TextDecoder().decode(loaded.source);
  return source.includes("\nasync function _createServer(") ? { ...loaded, source: source + WRAPPER } : loaded;
}
