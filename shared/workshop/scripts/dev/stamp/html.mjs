/** @typedef {{ tagName?: string, sourceCodeLocation?: { startOffset: number } | null }} HtmlNode */

/** @type {import("./stamp.mjs").TagFinder} */
export async function htmlTags(source, file, { traverseHtml }) {
  /** @type {import("./stamp.mjs").Tag[]} */
  const tags = [];
  /** @param {HtmlNode} node */
  const visit = ({ tagName, sourceCodeLocation }) => {
    if (tagName && sourceCodeLocation) tags.push({ name: tagName, start: sourceCodeLocation.startOffset });
  };
  // Later versions take a function for warnings, which Vite gives anyway on its own pass.
  const handlers = traverseHtml?.length === 4 ? [() => {}, visit] : [visit];
  await traverseHtml?.(source, file, ...handlers);
  return tags;
}
