import { ChevronsUpDown } from "lucide-react";
import { memo, useState } from "react";
import type { Block } from "@/api/types";
import { countOf } from "@/format";
import { Button } from "@/ui/Button";
import { BlockView, placements } from "./blocks/BlockView";

const LATEST_STEPS = 8;

/** A reply. Its last eight steps show; earlier ones, and the words between them, wait behind a button. */
export const Blocks = memo(function Blocks({ blocks }: { blocks: Block[] }) {
  const [isUnfolded, setUnfolded] = useState(false);
  const placed = blocks.map((block, index) => ({ block, index, placement: placements[block.type] }));
  const steps = placed.filter(({ placement }) => placement === "step");
  const foldable = steps.slice(0, -LATEST_STEPS);
  const lastFolded = isUnfolded ? -1 : (foldable.at(-1)?.index ?? -1);

  // Steps that follow each other share a panel.
  const runs: { key: number; isPanel: boolean; members: typeof placed }[] = [];
  for (const each of placed) {
    if (each.placement === "hidden" || (each.index <= lastFolded && each.placement !== "pinned")) continue;
    const run = runs.at(-1);
    if (run?.isPanel && each.placement === "step") run.members.push(each);
    else runs.push({ key: each.index, isPanel: each.placement === "step", members: [each] });
  }

  return (
    <>
      {foldable.length > 0 && (
        <Button
          look="quiet"
          small
          icon={ChevronsUpDown}
          className="-ml-2 self-start"
          onClick={() => setUnfolded(!isUnfolded)}
        >
          {isUnfolded ? "Hide" : "Show"} {countOf(foldable.length, "earlier step")}
        </Button>
      )}
      {runs.map(({ key, isPanel, members }) => (
        <div key={key} className={isPanel ? "card py-1" : undefined}>
          {members.map(({ block, index }) => (
            <BlockView key={index} block={block} />
          ))}
        </div>
      ))}
    </>
  );
});
