import { clsx } from "clsx";
import { RefreshCwOff } from "lucide-react";
import { useEffect, useState } from "react";
import { useLive } from "@/live/store";
import { useSite } from "@/site/SiteContext";
import { AddressBar } from "./AddressBar";
import { Console, ConsoleButton } from "./Console";
import { Cover } from "./Cover";
import { DeviceMenu, devices, type Device } from "./DeviceMenu";
import { ErrorBar } from "./ErrorBar";
import { LiveChatMenu } from "./LiveChatMenu";
import { forgetPage, usePageState } from "./pageState";
import { PickButton } from "./PickButton";
import { PreviewMenu } from "./PreviewMenu";
import { useEntry } from "./useEntry";
import { useFrame } from "./useFrame";
import { useIsWatched } from "./useIsWatched";

/** The site keeps its own origin, which is not the editor's. It cannot navigate the editor away. */
const SANDBOX = "allow-scripts allow-same-origin allow-forms allow-popups allow-modals allow-downloads";

export default function PreviewPane({ isShown }: { isShown: boolean }) {
  useEffect(() => forgetPage, []);
  // An open frame keeps the site's dev server running.
  return useIsWatched(isShown) && <Preview />;
}

function Preview() {
  const { siteId, name } = useSite();
  const entry = useEntry(siteId);
  const { frame, load, isShutOut } = useFrame(entry.url, entry.enter);
  const [device, setDevice] = useState<Device>("Full width");
  const [showsConsole, setShowsConsole] = useState(false);
  const isReady = useLive((live) => live.preview?.state === "ready") && Boolean(entry.url) && !isShutOut;
  const isLive = usePageState((state) => state.isLive);
  // With that state left behind, coming back would not start the preview.
  useEffect(() => () => useLive.setState({ preview: undefined }), []);

  return (
    <>
      <div className="flex shrink-0 flex-wrap items-center gap-1 border-b p-1.5">
        <AddressBar load={load} />
        <LiveChatMenu />
        <PickButton isReady={isReady} />
        <DeviceMenu device={device} onChange={setDevice} />
        <ConsoleButton isOpen={showsConsole} onToggle={() => setShowsConsole(!showsConsole)} />
        <PreviewMenu />
      </div>
      <div className="relative flex min-h-0 flex-1 justify-center bg-canvas">
        {entry.url && (
          <iframe
            key={entry.url}
            ref={frame}
            src={entry.url}
            title={`Preview of ${name}`}
            sandbox={SANDBOX}
            style={{ maxWidth: devices[device].width }}
            className={clsx(
              "w-full bg-[white]",
              devices[device].width && "box-content border-x",
              !isReady && "invisible",
            )}
          />
        )}
        {!isReady && (
          <div className="absolute inset-0 flex flex-col overflow-y-auto">
            <Cover {...entry} isShutOut={isShutOut} />
          </div>
        )}
      </div>
      {isReady && !isLive && (
        <output className="flex items-center gap-2 border-t bg-warning-wash px-3 py-1.5 text-warning">
          <RefreshCwOff /> This page is not getting changes. Reconnecting…
        </output>
      )}
      {isReady && <ErrorBar />}
      {showsConsole && <Console />}
    </>
  );
}
