import { Link } from "wouter";
import { paths } from "@/paths";
import { Notice } from "@/ui/Notice";
import { chosenOf, useModels } from "./models";

/** Without a `model`, it speaks of the default. */
export function ScriptedNotice({ workspaceId, model }: { workspaceId: string; model?: string | null | undefined }) {
  const models = useModels(workspaceId);
  if (!chosenOf(models, model)?.isScripted) return null;
  const hasRealModel = models.some(({ isScripted, needsOwnKey }) => !isScripted && !needsOwnKey);
  const addKey = (
    <Link href={paths.settings(workspaceId, "models")} className="link">
      add a provider’s API key
    </Link>
  );
  return (
    <Notice tone="warning" title="This model is a scripted stand-in">
      <p>
        It cannot build what you ask for. For real work,{" "}
        {hasRealModel ? "choose another model under the message box" : addKey}.
      </p>
    </Notice>
  );
}
