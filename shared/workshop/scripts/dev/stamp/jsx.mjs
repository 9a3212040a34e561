import { SourceMap } from "node:module";
import { lineStarts, nodesOfType } from "./tree.mjs";

/** @type {import("./stamp.mjs").TagFinder} */
export async function jsxTags(source, file, { vite }) {
  const lang = file.endsWith(".tsx") ? "tsx" : "jsx";
  if ("rolldownVersion" in vite) return openingTags(source, vite.parseAst(source, { lang }));
  return throughEsbuild(source, file, lang, vite);
}

/**
 * Rollup's parser reads JSX but not types. So esbuild drops them first, and its map leads back to the source.
 * @param {string} source
 * @param {string} file
 * @param {"jsx" | "tsx"} loader
 * @param {typeof import("vite")} vite
 */
async function throughEsbuild(source, file, loader, vite) {
  const options = { loader, jsx: /** @type {const} */ ("preserve"), sourcemap: true, tsconfigRaw: "{}" };
  const { code, map } = await vite.transformWithEsbuild(source, file, options);
  const origins = new SourceMap(/** @type {import("node:module").SourceMapPayload} */ (/** @type {unknown} */ (map)));
  const [sourceLines, codeLines] = [lineStarts(source), lineStarts(code)];
  return openingTags(code, vite.parseAst(code, /** @type {{}} */ ({ jsx: true }))).flatMap(({ name, start }) => {
    const line = codeLines.findLastIndex((lineStart) => lineStart <= start);
    const origin = origins.findEntry(line, start - codeLines[line]);
    return "originalLine" in origin ? [{ name, start: sourceLines[origin.originalLine] + origin.originalColumn }] : [];
  });
}

/** @param {string} code @param {unknown} tree */
function openingTags(code, tree) {
  /** @type {{ start: number, name: { start: number, end: number } }[]} */
  const elements = nodesOfType(tree, "JSXOpeningElement");
  return elements.map(({ start, name }) => ({ start, name: code.slice(name.start, name.end) }));
}
