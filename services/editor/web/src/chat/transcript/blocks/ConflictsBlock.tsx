import type { BlockOf } from "@/api/types";
import { ConflictList } from "@/chat/changes/ConflictList";
import { Notice } from "@/ui/Notice";

export function ConflictsBlock({ conflicts, problems }: BlockOf<"conflicts">) {
  return (
    <Notice title="The merge went back to the agent">
      <ConflictList conflicts={conflicts} problems={problems} />
    </Notice>
  );
}
