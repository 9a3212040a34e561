// What a framed page tells the editor. The site's own code can send any of it, so each part is checked and cut short.
import type { Schema } from "@/api/types";

const LONGEST_TEXT = 8_000;
const LONGEST_PATH = 2_000;
const levels = ["log", "info", "warn", "error", "debug"] as const;

export type Level = (typeof levels)[number];

export type Report =
  | { plait: "navigation"; page: string }
  | { plait: "console"; level: Level; text: string; page: string | undefined }
  | { plait: "error"; text: string; page: string | undefined }
  | { plait: "updated" }
  | { plait: "connection"; isLive: boolean }
  | { plait: "picked"; element: Schema["Element"] }
  | { plait: "picking" }
  | { plait: "notice"; status: unknown };

export type Command = { plait: "pick"; isOn: boolean } | { plait: "go"; page: string } | { plait: "reload" };

/** The server refuses a null character, and the half of a pair that a cut can leave. */
const textOf = (value: unknown, most = LONGEST_TEXT) =>
  typeof value === "string"
    ? value
        .slice(0, most)
        .replaceAll("\0", "")
        .replace(/\p{Surrogate}/gu, "")
    : "";

/** A second slash would name another host. */
export const asPage = (typed: string) => `/${typed.replace(/^[\s/\\]+/, "").trimEnd()}`;

/** The server refuses a whole message for a place that cannot be in the site, so the element goes without one. */
function sourceOf(sent: Record<string, unknown>) {
  const [path, line] = [textOf(sent.path, LONGEST_PATH), Number(sent.line)];
  if (path.split("/").some((part) => ["", ".", ".."].includes(part))) return {};
  return { path, line: Number.isInteger(line) && line > 0 && line < 2 ** 32 ? line : undefined };
}

export function readReport(data: unknown): Report | undefined {
  const sent: Record<string, unknown> = Object(data);
  const { plait } = sent;
  const page = typeof sent.page === "string" ? asPage(textOf(sent.page, LONGEST_PATH)) : undefined;
  switch (plait) {
    case "navigation":
      return page ? { plait, page } : undefined;
    case "console":
      return { plait, level: levels.find((level) => level === sent.level) ?? "log", text: textOf(sent.text), page };
    case "error":
      return { plait, text: textOf(sent.message), page };
    case "connection":
      return { plait, isLive: sent.isLive === true };
    case "picked":
      return { plait, element: { html: textOf(sent.html), page, ...sourceOf(sent) } };
    case "notice":
      return { plait, status: sent.status };
    case "updated":
    case "picking":
      return { plait };
    default:
      return undefined;
  }
}
