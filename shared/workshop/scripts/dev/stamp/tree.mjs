/**
 * Every node of one type in a syntax tree, whatever the tree's shape.
 * @template Node
 * @param {unknown} tree
 * @param {string | number} type
 * @returns {Node[]}
 */
export function nodesOfType(tree, type) {
  const found = [];
  // A set visits what is added during iteration, and only once, which matters where nodes name their parents.
  const values = new Set([tree]);
  for (const value of values) {
    if (typeof value !== "object" || value === null) continue;
    if ("type" in value && value.type === type) found.push(/** @type {Node} */ (value));
    for (const child of Object.values(value)) if (typeof child === "object") values.add(child);
  }
  return found;
}

/**
 * The index at which each line begins, counting lines as JavaScript does.
 * @param {string} text
 */
export function lineStarts(text) {
  return [0, ...[...text.matchAll(/\r\n|[\n\r\u2028\u2029]/g)].map((end) => end.index + end[0].length)];
}
