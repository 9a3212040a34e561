import { useMutation } from "@tanstack/react-query";
import { useEffect } from "react";
import { call } from "@/api/call";
import { useLive } from "@/live/store";
import { currentPage } from "./pageState";

const ASK_AGAIN_MS = 5_000;

/** Starts the preview if need be, and gives an address that lets this browser in. */
export async function askForAddress(siteId: string) {
  const before = useLive.getState().preview;
  const { url, state, error } = await call("get_preview", { siteId, page: currentPage() }, { timeoutMs: 20_000 });
  // An event that came in the meantime may be newer than this answer.
  if (useLive.getState().preview === before) useLive.setState({ preview: { state, error } });
  return url;
}

/** The address for the frame. Not a cached read, since asking starts the preview and the address soon expires. */
export function useEntry(siteId: string) {
  const entry = useMutation({ mutationFn: () => askForAddress(siteId) });
  const { mutate: enter } = entry;
  const state = useLive((live) => live.preview?.state);
  const isStopped = state === "stopped";
  const isComing = state === "starting" || state === "installing";

  // An address from before a stop may have expired by the time somebody starts the preview again.
  useEffect(() => {
    if (!isStopped) enter();
  }, [enter, isStopped]);

  // A stream that began after the answer may have missed the end of the start.
  useEffect(() => {
    if (!isComing) return undefined;
    const timer = setInterval(() => askForAddress(siteId).catch(() => {}), ASK_AGAIN_MS);
    return () => clearInterval(timer);
  }, [siteId, isComing]);

  return {
    url: isStopped ? undefined : entry.data,
    refusal: entry.error,
    isAsking: entry.isPending,
    enter: () => enter(),
  };
}
