// Keeps what is shown of a site's publishes in step with the stream.
import { queryClient, refresh } from "@/api/queries";
import type { Schema, SiteEvent } from "@/api/types";

export const rereadPublishes = (siteId: string) =>
  (["list_publishes", "get_publish"] as const).map((name) => refresh(name, { siteId }));

export function extendLog(siteId: string, { publishId, offset, text }: Extract<SiteEvent, { type: "publish.log" }>) {
  const queryKey = ["get_publish", { siteId, publishId }];
  const { data, fetchStatus } = queryClient.getQueryState<Schema["PublishDetails"]>(queryKey) ?? {};
  const encoder = new TextEncoder();
  const held = encoder.encode(data?.log);
  // An answer on its way may be older than this piece, and would overwrite it.
  if (!data || fetchStatus === "fetching" || offset > held.length)
    return void refresh("get_publish", { siteId, publishId });
  const isHeld = offset > 0 && offset + encoder.encode(text).length <= held.length;
  if (isHeld || data.status !== "running") return;
  queryClient.setQueryData(queryKey, { ...data, log: new TextDecoder().decode(held.subarray(0, offset)) + text });
}
