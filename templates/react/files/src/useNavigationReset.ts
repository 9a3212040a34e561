import { useEffect, useRef } from "react";
import { useLocation, useNavigationType } from "react-router";

/** Moves focus and scroll after a link is followed, as a full page load would. */
export function useNavigationReset() {
  const { pathname, hash, key } = useLocation();
  const type = useNavigationType();
  const previous = useRef(pathname);

  useEffect(() => {
    const samePage = previous.current === pathname;
    previous.current = pathname;
    // On first load, back and forward, the browser restores the position itself.
    if (type === "POP") return;
    if (!samePage) {
      document.getElementById("main")?.focus({ preventScroll: true });
      window.scrollTo({ top: 0, behavior: "instant" });
    }
    if (hash) document.getElementById(hash.slice(1))?.scrollIntoView();
  }, [pathname, hash, key, type]);
}
