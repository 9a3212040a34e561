export interface Row {
  /** A folder's ends with a slash. */
  path: string;
  name: string;
  depth: number;
}

export const isFolder = (row: Row) => row.path.endsWith("/");

/** The visible rows of a file tree, folders first. `paths` all start with `folder`. */
export function treeRows(paths: string[], isExpanded: (folder: string) => boolean, folder = "", depth = 0): Row[] {
  const folders = new Map<string, string[]>();
  const files: Row[] = [];
  for (const path of paths) {
    const slash = path.indexOf("/", folder.length);
    if (slash < 0) {
      files.push({ path, name: path.slice(folder.length), depth });
      continue;
    }
    const inner = path.slice(0, slash + 1);
    if (!folders.has(inner)) folders.set(inner, []);
    folders.get(inner)?.push(path);
  }
  const nested = [...folders].flatMap(([path, inside]) => [
    { path, name: path.slice(folder.length, -1), depth },
    ...(isExpanded(path) ? treeRows(inside, isExpanded, path, depth + 1) : []),
  ]);
  return [...nested, ...files];
}

export const matchingRows = (paths: string[], filter: string): Row[] =>
  paths
    .filter((path) => path.toLowerCase().includes(filter.toLowerCase()))
    .map((path) => ({ path, name: path, depth: 0 }));
