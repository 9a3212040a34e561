import { useAnswer } from "@/api/queries";
import { useSite } from "@/site/SiteContext";

export const useLocks = () => useAnswer("list_locks", { siteId: useSite().siteId }).data?.locks ?? [];

export const covers = (lock: string, path: string) => path === lock || path.startsWith(`${lock}/`);

/** Each folder above a file, outermost first, then the file. */
export const lockablePaths = (path: string) =>
  path.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));
