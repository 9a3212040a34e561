import type { Schema } from "@/api/types";

export type Role = Schema["Role"];

export const roleNames: Record<Role, string> = {
  viewer: "Viewer",
  content_editor: "Content editor",
  editor: "Editor",
  admin: "Admin",
  owner: "Owner",
};

export const roleHints: Record<Role, string> = {
  viewer: "Reads sites and their code.",
  content_editor: "Also changes text and pictures.",
  editor: "Builds sites with the chats.",
  admin: "Also manages people, settings and every chat.",
  owner: "Also appoints owners and handles billing.",
};

export const siteRoles: Role[] = ["viewer", "content_editor", "editor"];

/** The workspace roles that somebody with `own` may give. */
export const rolesGivenBy = (own: Role | null | undefined): Role[] =>
  own === "owner" ? [...siteRoles, "admin", "owner"] : [...siteRoles, "admin"];
