import { MousePointerClick } from "lucide-react";
import { reportFailure } from "@/api/queries";
import { useHandOff } from "@/chat/useHandOff";
import { Button } from "@/ui/Button";
import { usePageState } from "./pageState";

const setPicking = (isPicking: boolean) => usePageState.setState({ isPicking });

export function PickButton({ isReady }: { isReady: boolean }) {
  const { openWritableChat, disabledBecause } = useHandOff();
  const isPicking = usePageState((state) => state.isPicking);
  const start = () =>
    reportFailure(
      "No chat could be opened",
      openWritableChat().then(() => setPicking(true)),
    );
  return (
    <Button
      look={isPicking ? "primary" : "quiet"}
      small
      icon={MousePointerClick}
      label="Pick an element"
      aria-pressed={isPicking}
      disabledBecause={disabledBecause ?? (isReady ? undefined : "The preview is not ready.")}
      onClick={() => (isPicking ? setPicking(false) : start())}
      onKeyDown={({ key }) => key === "Escape" && setPicking(false)}
    />
  );
}
