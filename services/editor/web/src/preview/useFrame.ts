import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useHandOff } from "@/chat/useHandOff";
import { useLive } from "@/live/store";
import { note, usePageState } from "./pageState";
import { readReport, type Command, type Report } from "./reports";

/** A page that has not answered a command by now has no script of Plait's: it is a picture, say, or another site. */
const ANSWER_MS = 8_000;
/** Being shut out again this soon means that the browser drops the preview's cookie. */
const SHUT_OUT_AGAIN_MS = 10_000;

/** Talks with the page in the frame at `url`. `enter` replaces the frame with a fresh one. */
export function useFrame(url: string | undefined, enter: () => void) {
  const frame = useRef<HTMLIFrameElement>(null);
  const unanswered = useRef<ReturnType<typeof setTimeout>>(undefined);
  const shutOutAt = useRef(-Infinity);
  const showsNotice = useRef(false);
  const [shutOutOf, setShutOutOf] = useState<string>();
  const { referTo } = useHandOff();
  const isPicking = usePageState((state) => state.isPicking);
  const isReady = useLive((live) => live.preview?.state === "ready");
  const origin = url && new URL(url).origin;

  const post = (command: Command) => origin && frame.current?.contentWindow?.postMessage(command, origin);
  const tellPicking = useEffectEvent((isOn: boolean) => post({ plait: "pick", isOn }));

  const handle = useEffectEvent((report: Report) => {
    if (report.plait === "picked" && usePageState.getState().isPicking) referTo({ elements: [report.element] });
    if (report.plait === "navigation" && isPicking) post({ plait: "pick", isOn: true });
    if (report.plait === "updated" || report.plait === "navigation" || report.plait === "notice") {
      clearTimeout(unanswered.current);
      showsNotice.current = report.plait === "notice";
    }
    if (report.plait === "notice" && report.status === 401) {
      if (performance.now() - shutOutAt.current < SHUT_OUT_AGAIN_MS) setShutOutOf(url);
      else enter();
      shutOutAt.current = performance.now();
    }
    note(report);
  });

  useEffect(() => {
    const listen = (event: MessageEvent) => {
      const isFromFrame = event.origin === origin && event.source === frame.current?.contentWindow;
      const report = isFromFrame ? readReport(event.data) : undefined;
      if (report) handle(report);
    };
    addEventListener("message", listen);
    return () => {
      removeEventListener("message", listen);
      clearTimeout(unanswered.current);
    };
  }, [origin]);

  useEffect(() => void tellPicking(isPicking), [isPicking]);

  // The notice would get there by itself, but only at its next try.
  const leaveNotice = useEffectEvent(() => showsNotice.current && enter());
  useEffect(() => {
    if (isReady) leaveNotice();
  }, [isReady]);

  const load = (command: Command) => {
    usePageState.setState({ errors: [] });
    clearTimeout(unanswered.current);
    if (!frame.current || showsNotice.current) return enter();
    post(command);
    unanswered.current = setTimeout(enter, ANSWER_MS);
  };
  return { frame, load, isShutOut: url !== undefined && shutOutOf === url };
}
