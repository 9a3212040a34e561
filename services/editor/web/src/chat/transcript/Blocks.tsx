import { ChevronsUpDown } from "lucide-react";
import { memo, useState } from "react";
import type { Block } from "@/api/types";
import { countOf } from "@/format";
import { Button } from "@/ui/Button";
import { BlockView, placementOf } from "./blocks/BlockView";

const LATEST_STEPS = 8;

/** A reply. Its last eight steps show; earlier ones, and the words between them, wait behind a button. */
export const Blocks = memo(function Blocks({ blocks }: { blocks: Block[] }) {
  const [isUnfolded, setUnfolded] = useState(false);
  const latestOfType = new Map(blocks.map((block) => [block.type, block]));
  const placed = blocks
    .map((block, index) => ({ block, index, placement: placementOf(block, blocks[index + 1]) }))
    .filter(({ block, placement }) => placement !== "latest" || latestOfType.get(block.type) === block);
  const steps = placed.filter(({ placement }) => placement === "step");
  const foldable = steps.slice(0, -LATEST_STEPS);
  const lastFolded = isUnfolded ? -1 : (foldable.at(-1)?.index ?? -1);

  // Steps that follow each other share a panel.
  const runs: { key: number; isPanel: boolean; members: typeof placed }[] = [];
  for (const each of placed) {
    const isPanel = each.placement === "step";
    const folds = isPanel || each.placement === "prose";
    if (each.placement === "hidden" || (folds && each.index <= lastFolded)) continue;
    const run = runs.at(-1);
    if (run?.isPanel && isPanel) run.members.push(each);
    else runs.push({ key: each.index, isPanel, members: [each] });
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
