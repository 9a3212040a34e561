// One-line names for what a message points at.
import type { Schema } from "@/api/types";

export const describeElement = ({ page, path, line }: Schema["Element"]) =>
  `Element in ${path ? path + (line ? `:${line}` : "") : (page ?? "a page")}`;

export const describeError = ({ message, page }: Schema["PageError"]) =>
  `Error${page ? ` on ${page}` : ""}: ${message.slice(0, 120)}`;
