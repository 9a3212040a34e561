import { createContext, use } from "react";
import type { Chat, Schema, Site } from "@/api/types";

export const SiteContext = createContext<Site | null>(null);

export function useSite() {
  const site = use(SiteContext);
  if (!site) throw new Error("useSite needs a site page above it");
  return site;
}

/** Why the caller can change nothing on this site, if that is so. */
export const whyNotEditable = (site: Site) =>
  site.permissions.includes("edit_site") ? undefined : "This takes the Editor role on the site.";

export const whyLocked = (site: Site) =>
  site.isLocked ? "This site is locked, because the workspace has more sites than its plan allows." : undefined;

/** Null for someone who may not read the site's chats. */
export const ChatsContext = createContext<{ list: Schema["ChatList"]; open: Chat | undefined } | null>(null);

/** Why the caller cannot build or publish now, if that is so. */
export const whyUnchangeable = (site: Site) => whyNotEditable(site) ?? whyLocked(site);
