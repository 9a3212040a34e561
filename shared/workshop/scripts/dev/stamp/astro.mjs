import { createRequire } from "node:module";
import { nodesOfType } from "./tree.mjs";

/** @typedef {{ ast: unknown, diagnostics: { severity: number }[] }} Parsed */

const ERROR = 1;

/** @type {import("./stamp.mjs").TagFinder} */
export async function astroTags(source, file) {
  const { ast, diagnostics } = parse(source, file);
  if (diagnostics.some(({ severity }) => severity === ERROR)) return [];
  const bytes = Buffer.from(source);
  /** @type {{ name: string, position?: { start: { offset: number } } }[]} */
  const elements = nodesOfType(ast, "element");
  return elements.flatMap(({ name, position }) => {
    if (!position) return [];
    // Offsets count bytes, and fall on the bracket or on the name after it.
    const index = bytes.toString("utf8", 0, position.start.offset).length;
    return [{ name, start: source[index] === "<" ? index : index - 1 }];
  });
}

/**
 * Uses an instance of the compiler that Astro does not, because a file that crashes one ends it for good.
 * @param {string} source
 * @param {string} file
 * @returns {Parsed}
 */
function parse(source, file) {
  const require = createRequire(createRequire(file).resolve("astro/package.json"));
  const compiler = require.resolve("@astrojs/compiler/sync");
  try {
    return require(compiler).parse(source, { position: true });
  } catch (error) {
    delete require.cache[compiler];
    throw error;
  }
}
