import { useAnswer } from "@/api/queries";
import { Notice } from "@/ui/Notice";

/** Without a `model`, it speaks of the default. */
export function ScriptedNotice({ workspaceId, model }: { workspaceId: string; model?: string | null | undefined }) {
  const models = useAnswer("list_models", { workspaceId }).data?.models ?? [];
  if (!(models.find((each) => each.model === model) ?? models[0])?.isScripted) return null;
  return (
    <Notice tone="warning" title="This model is a scripted stand-in">
      It plays a demo, whatever you ask. For real work, whoever runs Plait restarts it with a provider’s API key.
    </Notice>
  );
}
