import { useEffect, useState, useSyncExternalStore } from "react";

const UNWATCHED_AFTER_MS = 3 * 60_000;

function subscribe(onChange: () => void) {
  document.addEventListener("visibilitychange", onChange);
  return () => document.removeEventListener("visibilitychange", onChange);
}

/** Whether the pane is in sight, or was a few minutes ago. */
export function useIsWatched(isShown: boolean) {
  const isInSight = useSyncExternalStore(subscribe, () => !document.hidden) && isShown;
  const [wasInSight, setWasInSight] = useState(isInSight);
  if (isInSight && !wasInSight) setWasInSight(true);
  useEffect(() => {
    if (isInSight) return undefined;
    const timer = setTimeout(() => setWasInSight(false), UNWATCHED_AFTER_MS);
    return () => clearTimeout(timer);
  }, [isInSight]);
  return wasInSight;
}
