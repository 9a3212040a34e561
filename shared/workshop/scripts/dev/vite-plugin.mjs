import { readFile } from "node:fs/promises";
import { serveOnOnePort } from "./one-port.mjs";
import { isSiteFile, stamp } from "./stamp/stamp.mjs";

const NAME = "plait:preview";
/** Queries that ask for a file as data, or for one block of a component. */
const NOT_THE_SOURCE = /(?:^|&)(?:raw|url|inline|worker|sharedworker|astro|vue|svelte|html-proxy)(?:[&=]|$)/;

/** @typedef {import("./stamp/stamp.mjs").Toolchain} Toolchain */

/**
 * @param {import("vite").InlineConfig | undefined} config
 * @param {Toolchain} toolchain
 */
export function withPlugin(config = {}, toolchain) {
  const plugins = config.plugins ?? [];
  const isResolved = "inlineConfig" in config;
  // A restart passes the same config again.
  const hasPlugin = plugins.some((plugin) => plugin && "name" in plugin && plugin.name === NAME);
  return isResolved || hasPlugin ? config : { ...config, plugins: [previewPlugin(toolchain), ...plugins] };
}

/**
 * @param {Toolchain} toolchain
 * @returns {import("vite").Plugin}
 */
function previewPlugin(toolchain) {
  /** @param {string} file */
  const isAstro = (file) => file.endsWith(".astro") && isSiteFile(file);
  /** @param {string} file */
  const read = (file) => readFile(file, "utf8").catch(() => undefined);

  return {
    name: NAME,
    enforce: "pre",
    configResolved: (config) => serveOnOnePort(config.server),

    transform: {
      order: "pre",
      async handler(source, id) {
        const [file, query = ""] = id.split("?");
        if (!/\.(?:[jt]sx|vue|svelte)$/.test(file) || NOT_THE_SOURCE.test(query) || !isSiteFile(file)) return;
        const code = await stamp(source, file, toolchain);
        // No line moves, so later source maps hold.
        return code === source ? undefined : { code, map: null };
      },
    },

    transformIndexHtml: {
      order: "pre",
      async handler(html, { filename }) {
        // Frameworks also pass rendered pages through here, whose lines are in no file.
        const isAsWritten = isSiteFile(filename) && html === (await read(filename));
        return isAsWritten ? stamp(html, filename, toolchain) : html;
      },
    },

    // Astro swaps styles in place only if the rest of the file is as it last compiled it. It gets the text from
    // these two hooks, so both must give it stamped.
    async load(id) {
      const source = isAstro(id) ? await read(id) : undefined;
      return source === undefined ? undefined : stamp(source, id, toolchain);
    },
    handleHotUpdate: {
      order: "pre",
      handler(update) {
        const { file, read: readChanged } = update;
        if (isAstro(file)) update.read = async () => stamp(await readChanged(), file, toolchain);
      },
    },
  };
}
