import { useEffect } from "react";
import type { PageMeta } from "../routes";
import { site } from "../site";

export const fullTitle = (title: string) => `${title} · ${site.name}`;

/** Keeps the prerendered title and description current as the visitor navigates. */
export function PageHead({ title, description }: Pick<PageMeta, "title" | "description">) {
  useEffect(() => {
    document.title = fullTitle(title);
    document.querySelector('meta[name="description"]')?.setAttribute("content", description);
  }, [title, description]);
  return null;
}
