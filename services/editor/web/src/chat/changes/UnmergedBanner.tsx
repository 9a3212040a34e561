import { useMutation } from "@tanstack/react-query";
import { toast } from "sonner";
import { change } from "@/api/queries";
import type { Chat, Schema } from "@/api/types";
import { useSite } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { closeDialog, Dialog, FormDialog, showDialog } from "@/ui/Dialog";
import { Notice } from "@/ui/Notice";
import { onDemand } from "@/ui/onDemand";
import { whyNot } from "../refusals";
import { ConflictList } from "./ConflictList";

const Versions = onDemand(() => import("./Versions"));

function report({ state, conflicts }: Schema["MergeReport"]) {
  if (state !== "unmerged")
    return toast.success("Changes merged", { description: "The site now has this chat’s work." });
  const cause = conflicts.length > 0 ? "still clash with another chat’s work" : "need repair before they can merge";
  return toast.warning("Still not merged", { description: `Some files ${cause}. Ask the agent to sort them out.` });
}

export function UnmergedBanner({ chat }: { chat: Chat }) {
  const target = { siteId: useSite().siteId, chatId: chat.chatKey };
  const merge = useMutation({
    mutationFn: () => change("merge_chat_changes", target),
    onSuccess: (answer) => report(answer.merge),
    onError: (error) => toast.error("The merge did not finish", { description: error.message }),
  });
  const { unmerged } = chat;
  if (!unmerged) return null;

  const discard = () =>
    showDialog(
      <FormDialog
        title="Discard unmerged changes?"
        description="This chat’s unmerged work is deleted for good. The site keeps everything that has been merged."
        submit="Discard changes"
        look="danger"
        onSubmit={() => change("discard_chat_changes", target)}
      />,
    );
  const review = () =>
    showDialog(
      <Dialog title="Unmerged changes" isWide>
        <Versions chat={target} unmerged={unmerged} />
        <Button className="self-end" onClick={closeDialog}>
          Close
        </Button>
      </Dialog>,
    );
  const actions = (
    <>
      <Button small onClick={review}>
        Compare
      </Button>
      <Button
        small
        busy={merge.isPending}
        disabledBecause={whyNot(chat, "merge_chat_changes")}
        onClick={() => merge.mutate()}
      >
        Merge changes
      </Button>
      <Button small disabledBecause={whyNot(chat, "discard_chat_changes")} onClick={discard}>
        Discard changes
      </Button>
    </>
  );
  return (
    <Notice tone="warning" role="alert" title="Needs your attention" actions={actions}>
      <p>
        This chat has work that is saved but not on the site.
        {!chat.isReadOnly && " Your next message hands it back to the agent."}
      </p>
      <ConflictList {...unmerged} />
    </Notice>
  );
}
