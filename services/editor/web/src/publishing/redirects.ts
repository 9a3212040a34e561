// Redirects as text: one on each line, its parts set apart by spaces.
import type { Schema } from "@/api/types";

export const formatRedirects = (redirects: Schema["Redirect"][] = []) =>
  redirects.map(({ from, to, status }) => [from, to, status].filter(Boolean).join(" ")).join("\n");

export function parseRedirects(text: string): Schema["Redirect"][] {
  return text.split("\n").flatMap((line, index) => {
    if (!line.trim()) return [];
    const [, from, to, status] = /^\s*(\S+)\s+(\S+)(?:\s+(\d{3}))?\s*$/.exec(line) ?? [];
    if (!from || !to)
      throw new Error(`Line ${index + 1} of the redirects should read like “/old /new” or “/old /new 302”.`);
    return { from, to, status: status ? Number(status) : null };
  });
}
