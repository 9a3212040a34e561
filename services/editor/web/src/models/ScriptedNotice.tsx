import { Link } from "wouter";
import { useAnswer } from "@/api/queries";
import { paths } from "@/paths";
import { Notice } from "@/ui/Notice";

/** Without a `model`, it speaks of the default. */
export function ScriptedNotice({ workspaceId, model }: { workspaceId: string; model?: string | null | undefined }) {
  const models = useAnswer("list_models", { workspaceId }).data?.models ?? [];
  if (!(models.find((each) => each.model === model) ?? models[0])?.isScripted) return null;
  const hasRealModel = models.some(({ isScripted, needsOwnKey }) => !isScripted && !needsOwnKey);
  const addKey = (
    <Link href={paths.settings(workspaceId, "models")} className="link">
      add a provider’s API key
    </Link>
  );
  return (
    <Notice tone="warning" title="This model is a scripted stand-in">
      <p>
        It plays a demo, whatever you ask. For real work,{" "}
        {hasRealModel ? "choose another model under the message box" : addKey}.
      </p>
    </Notice>
  );
}
