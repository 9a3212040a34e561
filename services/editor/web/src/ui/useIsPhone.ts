import { useSyncExternalStore } from "react";

/** Below the stylesheet's `md` breakpoint. */
const narrow = matchMedia("(width < 48rem)");

function subscribe(onChange: () => void) {
  narrow.addEventListener("change", onChange);
  return () => narrow.removeEventListener("change", onChange);
}

export const isPhone = () => narrow.matches;
export const useIsPhone = () => useSyncExternalStore(subscribe, isPhone);
