import { toast } from "sonner";
import { queryClient, refresh } from "@/api/queries";
import type { Job, Schema, SiteEvent } from "@/api/types";
import { forgetChoices } from "@/chat/composer/choices";
import { forgetDraft } from "@/chat/composer/drafts";
import { extendLog, rereadPublishes } from "./publishes";
import { applyDelta, applyJob, applyStep, patchMessage } from "./replies";
import { updateReply, useLive } from "./store";

const MERGED_SHOWN_MS = 4_000;

export interface Viewpoint {
  siteId: string;
  memberId: string;
  openChatId: string | undefined;
}

export function applyEvent({ siteId, memberId, openChatId }: Viewpoint, event: SiteEvent): unknown {
  const rereadChats = () => refresh("list_chats", { siteId });
  const rereadMessages = (chatId: string) => [rereadChats(), refresh("list_messages", { siteId, chatId })];
  const rereadChanges = () => [rereadChats(), refresh("list_changes", { siteId }), refresh("list_tasks", { siteId })];

  switch (event.type) {
    case "text.delta":
      return applyDelta("text", event);
    case "thinking.delta":
      return applyDelta("thinking", event);
    case "tool.started":
      return updateReply(event.jobId, (reply) => ({ ...reply, tool: event.name }));
    case "changes.unsaved":
      return updateReply(event.jobId, (reply) => ({ ...reply, isUnsaved: event.isUnsaved }));
    case "turn.step":
      return applyStep(event);
    case "turn.updated":
      applyJob(siteId, event);
      return rereadChats();
    case "turn.ended":
      endTurn(siteId, event);
      return rereadChats();
    case "merge.started":
      return patchMessage(siteId, event.chatId, event.jobId, (message) =>
        message.mergePhase === "waiting" ? { ...message, mergePhase: "merging" } : message,
      );
    case "message.accepted":
    case "message.edited":
    case "message.removed":
    case "queue.reordered":
    case "marker.added":
    case "chat.opened":
      return rereadMessages(event.chatId);
    case "chat.renamed":
    case "chat.capped":
    case "chat.model_changed":
    case "preview.live_changed":
      return rereadChats();
    case "chat.cleared":
      if (event.chatId === openChatId && event.memberId !== memberId) {
        toast.info("Chat cleared", { description: "A teammate removed this chat’s messages." });
      }
      return rereadMessages(event.chatId);
    case "chat.closed":
      if (event.chatId === openChatId && event.memberId !== memberId) {
        toast.info("Chat closed", { description: "A teammate closed the chat that you had open." });
      }
      forgetDraft({ siteId, chatId: event.chatId });
      forgetChoices({ siteId, chatId: event.chatId });
      return rereadChats();
    case "changes.updated":
      return showChanges(siteId, event);
    case "changes.unmerged":
    case "changes.discarded":
    case "merge.settled":
      return rereadChanges();
    case "changes.merged":
      return rereadCode(siteId);
    case "presence.updated":
      return useLive.setState({ present: event.present });
    case "task.updated":
      return [refresh("list_tasks", { siteId }), refresh("diff_chat", { siteId, chatId: event.taskId })];
    case "locks.updated":
      return [refresh("list_locks", { siteId }), refresh("list_files", { siteId })];
    case "preview.updated":
      return useLive.setState({ preview: { state: event.state, error: event.error } });
    case "screenshot.updated":
      return refresh("list_sites");
    case "publish.log":
      return extendLog(siteId, event);
    case "site.publishing":
    case "site.published":
    case "site.publish_failed":
    case "site.rolled_back":
    case "site.unpublished":
      return rereadPublishes(siteId);
    case "access.updated":
    case "site.updated":
      return [refresh("get_site", { siteId }), refresh("get_workspace"), rereadChats()];
    case "stream.reset":
      useLive.setState({ replies: {} });
      return [
        refresh("get_site", { siteId }),
        refresh("list_messages", { siteId }),
        rereadChanges(),
        rereadCode(siteId),
        rereadPublishes(siteId),
      ];
    default:
      return event satisfies never;
  }
}

export const rereadCode = (siteId: string) =>
  (["list_files", "read_file", "search_files", "list_backups", "list_locks"] as const).map((name) =>
    refresh(name, { siteId }),
  );

function endTurn(siteId: string, job: Job) {
  const { chatId, jobId } = job;
  applyJob(siteId, job);
  updateReply(jobId, () => undefined);
  // Its publish block was written before the outcome was known.
  if (job.publish) void refresh("list_messages", { siteId, chatId });
  const hasMerged = job.merge?.state === "merged";
  useLive.setState(({ justMerged }) => ({ justMerged: { ...justMerged, [chatId]: hasMerged ? jobId : undefined } }));
  if (!hasMerged) return void refresh("list_changes", { siteId, chatId });

  setTimeout(() => {
    const { justMerged } = useLive.getState();
    if (justMerged[chatId] === jobId) useLive.setState({ justMerged: { ...justMerged, [chatId]: undefined } });
    void refresh("list_changes", { siteId, chatId });
  }, MERGED_SHOWN_MS);
}

async function showChanges(siteId: string, { chatId, files }: Schema["ChangeList"]) {
  const queryKey = ["list_changes", { siteId, chatId }];
  await queryClient.cancelQueries({ queryKey });
  queryClient.setQueryData(queryKey, { chatId, files });
}
