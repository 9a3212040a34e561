import { clsx } from "clsx";
import { SquareTerminal } from "lucide-react";
import { memo } from "react";
import { ReferenceButton } from "@/chat/ReferenceButton";
import { Badge, tones } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { usePageState, type Line } from "./pageState";
import type { Level } from "./reports";

const looks: Partial<Record<Level, string>> = { error: tones.danger, warn: tones.warning, debug: "text-muted" };

export function ConsoleButton({ isOpen, onToggle }: { isOpen: boolean; onToggle: () => void }) {
  const hasErrors = usePageState(({ lines }) => lines.some(({ level }) => level === "error"));
  return (
    <Button
      look="quiet"
      small
      icon={SquareTerminal}
      label="Console"
      aria-expanded={isOpen}
      className={clsx("aria-expanded:bg-wash", hasErrors && "text-danger!")}
      onClick={onToggle}
    />
  );
}

export function Console() {
  const lines = usePageState((state) => state.lines);
  return (
    <div className="flex h-56 max-h-[40%] shrink-0 flex-col border-t">
      <div className="flex h-9 shrink-0 items-center justify-between border-b pr-1.5 pl-3">
        <h2 className="font-medium">Console</h2>
        <Button look="quiet" small onClick={() => usePageState.setState({ lines: [] })}>
          Clear
        </Button>
      </div>
      {/* A reversed column stays at its end as lines arrive. */}
      <section aria-label="Console output" tabIndex={0} className="flex flex-1 flex-col-reverse overflow-y-auto">
        {lines.length === 0 && <p className="m-auto text-muted">What the page logs is shown here.</p>}
        <ol className="mb-auto empty:hidden">
          {lines.map((line) => (
            <ConsoleLine key={line.serial} {...line} />
          ))}
        </ol>
      </section>
    </div>
  );
}

const ConsoleLine = memo(function ConsoleLine({ level, text, page, repeats }: Line) {
  return (
    <li className={clsx("flex items-start gap-2 border-b pr-1.5 pl-3", looks[level])}>
      <samp className="flex-1 py-1.5 text-xs wrap-anywhere whitespace-pre-wrap">{text}</samp>
      {repeats > 1 && (
        <span className="pt-0.5">
          <Badge>×{repeats}</Badge>
        </span>
      )}
      <ReferenceButton to={{ message: text, page }} />
    </li>
  );
});
