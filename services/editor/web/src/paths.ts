export const paths = {
  workspace: (workspaceId: string) => `/workspaces/${workspaceId}`,
  settings: (workspaceId: string, section = "general") => `/workspaces/${workspaceId}/settings/${section}`,
  site: (siteId: string) => `/sites/${siteId}`,
  chat: (siteId: string, chatId: string) => `/sites/${siteId}?chat=${encodeURIComponent(chatId)}`,
  siteSettings: (siteId: string) => `/sites/${siteId}/settings`,
  signIn: (next: string) => (next === "/" ? "/sign-in" : `/sign-in?next=${encodeURIComponent(next)}`),
};
