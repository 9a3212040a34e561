import { useLive } from "@/live/store";
import { Notice } from "@/ui/Notice";

export function UnsavedBanner({ jobId }: { jobId: string }) {
  if (!useLive((live) => live.replies[jobId]?.isUnsaved)) return null;
  return (
    <Notice tone="warning" role="alert" title="Changes not saved yet">
      Storage is not taking this chat’s latest changes. Plait keeps trying, and the turn goes on once they are saved.
    </Notice>
  );
}
