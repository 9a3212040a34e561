// Over HTTP/1.1 all tabs share six connections to a host. Were each one a stream, every other request would hang.
import { useEffect, useState } from "react";
import { randomKey } from "@/randomKey";

const MOST_STREAMS = 4;

function areConnectionsScarce() {
  const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return !/^h[23]/.test(load?.nextHopProtocol ?? "");
}

/** False while this tab is hidden, and enough others have been looked at since. */
export function useMayStream() {
  const [mayStream, setMayStream] = useState(true);
  useEffect(() => {
    if (!areConnectionsScarce()) return undefined;
    const [tab, newer, channel] = [randomKey(), new Set<string>(), new BroadcastChannel("plait-streams")];
    const stop = new AbortController();
    const decide = () => setMayStream(!document.hidden || newer.size < MOST_STREAMS);
    // oxlint-disable-next-line unicorn/require-post-message-target-origin -- A channel has no target origin.
    const tell = (isOpen: boolean) => channel.postMessage({ tab, isOpen });
    const goFirst = () => {
      newer.clear();
      tell(true);
    };
    const hear = ({ data }: MessageEvent<{ tab: string; isOpen: boolean }>) => {
      if (data.isOpen) newer.add(data.tab);
      else newer.delete(data.tab);
      decide();
    };
    const onVisibility = () => {
      if (!document.hidden) goFirst();
      decide();
    };
    channel.addEventListener("message", hear);
    document.addEventListener("visibilitychange", onVisibility, { signal: stop.signal });
    addEventListener("pagehide", () => tell(false), { signal: stop.signal });
    goFirst();
    return () => {
      stop.abort();
      tell(false);
      channel.close();
    };
  }, []);
  return mayStream;
}
