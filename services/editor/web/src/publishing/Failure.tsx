import type { ReactNode } from "react";
import type { Schema } from "@/api/types";
import { FixButton } from "@/chat/FixButton";
import { Notice } from "@/ui/Notice";

export function Failure({
  publish: { error, log, wasStopped },
  actions,
}: {
  publish: Schema["PublishDetails"];
  actions?: ReactNode;
}) {
  const errors = [{ message: `${log}\n${error ?? ""}`.trim() }];
  const fix = !wasStopped && <FixButton request="Publishing failed. Find the cause and fix it." errors={errors} />;
  return (
    <Notice
      tone={wasStopped ? "neutral" : "danger"}
      title="Publish failed"
      actions={
        (fix || actions) && (
          <>
            {fix}
            {actions}
          </>
        )
      }
    >
      <p className="line-clamp-6 whitespace-pre-wrap">{error}</p>
    </Notice>
  );
}
