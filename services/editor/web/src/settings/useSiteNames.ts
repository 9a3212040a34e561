import { useAnswer } from "@/api/queries";

export function useSiteNames(workspaceId: string) {
  const sites = useAnswer("list_sites", { workspaceId }).data?.sites;
  return (siteId: string) => sites?.find((site) => site.siteId === siteId)?.name ?? "a site";
}
