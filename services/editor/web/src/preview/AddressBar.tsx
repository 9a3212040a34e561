import { ArrowLeft, ArrowRight, RotateCw } from "lucide-react";
import { useState, type FormEvent } from "react";
import { Button } from "@/ui/Button";
import { arriveAt, currentPage, pageOf, usePageState } from "./pageState";
import { asPage, type Command } from "./reports";

export function AddressBar({ load }: { load: (command: Command) => void }) {
  const page = usePageState(pageOf);
  const place = usePageState((state) => state.place);
  const isAtEnd = usePageState((state) => state.place === state.trail.length - 1);
  const [typed, setTyped] = useState<string>();

  const step = (by: number) => {
    usePageState.setState({ place: place + by });
    load({ plait: "go", page: currentPage() });
  };
  const submit = (event: FormEvent) => {
    event.preventDefault();
    // A whole address, pasted, stands for its path.
    arriveAt(asPage((typed ?? page).replace(/^\s*https?:\/\/[^/]*/i, "")));
    setTyped(undefined);
    load({ plait: "go", page: currentPage() });
  };
  return (
    <form onSubmit={submit} className="flex min-w-48 flex-1 items-center">
      <Button
        look="quiet"
        small
        icon={ArrowLeft}
        label="Back"
        disabledBecause={place > 0 ? undefined : "There is no earlier page."}
        onClick={() => step(-1)}
      />
      <Button
        look="quiet"
        small
        icon={ArrowRight}
        label="Forward"
        disabledBecause={isAtEnd ? "There is no later page." : undefined}
        onClick={() => step(1)}
      />
      <Button look="quiet" small icon={RotateCw} label="Reload the page" onClick={() => load({ plait: "reload" })} />
      <input
        aria-label="Page address"
        autoCapitalize="off"
        spellCheck={false}
        enterKeyHint="go"
        value={typed ?? page}
        onChange={(event) => setTyped(event.target.value)}
        onBlur={() => setTyped(undefined)}
        className="control ml-1 h-7 w-0 flex-1 border-line bg-canvas"
      />
    </form>
  );
}
