import { createRequire } from "node:module";
import { nodesOfType } from "./tree.mjs";

const VUE_ELEMENT = 1;

/** @type {import("./stamp.mjs").TagFinder} */
export async function vueTags(source, file) {
  const { descriptor, errors } = createRequire(file)("vue/compiler-sfc").parse(source, { sourceMap: false });
  if (errors.length > 0) return [];
  /** @type {{ tag: string, loc: { start: { offset: number } } }[]} */
  const elements = nodesOfType(descriptor.template?.ast, VUE_ELEMENT);
  return elements.map(({ tag, loc }) => ({ name: tag, start: loc.start.offset }));
}

/** @type {import("./stamp.mjs").TagFinder} */
export async function svelteTags(source, file) {
  return nodesOfType(createRequire(file)("svelte/compiler").parse(source).html, "Element");
}
