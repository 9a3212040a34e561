import { toast } from "sonner";
import { change } from "@/api/queries";
import { FormDialog } from "@/ui/Dialog";

export function UndoDialog({ siteId, jobId }: { siteId: string; jobId: string }) {
  const undo = async () => {
    const { merge } = await change("undo_turn", { siteId, jobId });
    if (merge.state === "merged") return toast.success("Turn undone");
    if (merge.state === "nothing")
      return toast.info("Nothing to undo", { description: "Its changes are no longer on the site." });
    const files = new Set([...merge.conflicts, ...(merge.problems ?? [])].map(({ path }) => path));
    throw new Error(
      `Later work builds on this turn in ${[...files].slice(0, 4).join(", ")}, so nothing was changed. Ask a chat to take it back.`,
    );
  };
  const description =
    "Its changes come off the site. Everything merged since then stays, and so does the conversation.";
  return <FormDialog title="Undo this turn?" description={description} submit="Undo" onSubmit={undo} />;
}
