import type { ComponentType } from "react";

export interface PageMeta {
  /** A fixed path such as "/about", or "*" for the 404 page. */
  path: string;
  title: string;
  description: string;
  /** Lists the page in the header, lowest order first. */
  nav?: { label: string; order: number };
}

// Pages are found by glob so that adding one edits no shared file.
const pages = import.meta.glob<{ meta?: PageMeta; default?: ComponentType }>("./pages/**/*.tsx", {
  eager: true,
});

export const routes = Object.entries(pages).map(([file, { meta, default: Component }]) => {
  if (!meta || !Component) throw new Error(`${file} must export meta and a default component`);
  return { ...meta, Component };
});

export const navLinks = routes
  .flatMap(({ path, nav }) => (nav ? [{ path, ...nav }] : []))
  .sort((a, b) => a.order - b.order);
