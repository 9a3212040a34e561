import { toast } from "sonner";
import { change } from "@/api/queries";
import { FormDialog } from "@/ui/Dialog";

/** Given a chat, it undoes that chat's latest landing. */
export function UndoDialog(target: { siteId: string } & ({ jobId: string } | { chatId: string })) {
  const undo = async () => {
    const { merge } = await change("undo_turn", target);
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
  return (
    <FormDialog
      title={"jobId" in target ? "Undo this turn?" : "Undo this chat’s last merged turn?"}
      description={description}
      submit="Undo"
      onSubmit={undo}
    />
  );
}
