import { CircleAlert, CirclePause, Cookie, ExternalLink, Gauge, Play, RotateCw } from "lucide-react";
import { hasCode } from "@/api/refusal";
import { FixButton } from "@/chat/FixButton";
import { useLive } from "@/live/store";
import { useSite, whyNotEditable } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { Empty } from "@/ui/Empty";
import { Loading } from "@/ui/Loaded";
import { Log } from "@/ui/Log";
import { openInNewTab, restart } from "./actions";

interface Props {
  refusal: Error | null;
  isAsking: boolean;
  isShutOut: boolean;
  enter: () => void;
}

/** Stands in for the page, and says why there is none. */
export function Cover({ refusal, isAsking, isShutOut, enter }: Props) {
  const site = useSite();
  const { state, error } = useLive((live) => live.preview) ?? {};

  if (refusal) {
    const isAtLimit = hasCode(refusal, "preview_limit");
    return (
      <Empty
        icon={isAtLimit ? Gauge : CircleAlert}
        title={isAtLimit ? "Too many previews are open" : "The preview could not be opened"}
        action={<Button onClick={enter}>Try again</Button>}
      >
        {refusal.message}
      </Empty>
    );
  }
  if (isShutOut) {
    const open = (
      <Button icon={ExternalLink} onClick={() => openInNewTab(site.siteId)}>
        Open in a new tab
      </Button>
    );
    return (
      <Empty icon={Cookie} title="The preview needs a tab of its own" action={open}>
        This browser does not keep the preview’s cookie inside a frame.
      </Empty>
    );
  }
  if (state === "stopped") {
    const start = (
      <Button icon={Play} busy={isAsking} onClick={enter}>
        Start preview
      </Button>
    );
    return (
      <Empty icon={CirclePause} title="The preview has stopped" action={start}>
        The site and its chats are not affected.
      </Empty>
    );
  }
  if (state === "failed") {
    const message = error ?? "The dev server gave no reason.";
    const actions = (
      <>
        <FixButton request="The preview does not start. Find the cause and fix it." errors={[{ message }]} />
        <Button small icon={RotateCw} disabledBecause={whyNotEditable(site)} onClick={() => restart(site.siteId)}>
          Restart
        </Button>
      </>
    );
    return (
      <div className="m-auto w-full max-w-2xl px-4 pb-12">
        <Empty icon={CircleAlert} title="The preview did not start" action={actions}>
          It is tried again whenever the site’s files change.
        </Empty>
        <Log label="Why it failed" text={message} />
      </div>
    );
  }
  return <Loading>{state === "installing" ? "Installing the site’s packages…" : "Starting the preview…"}</Loading>;
}
