import type { BlockOf } from "@/api/types";
import { ErrorSteps } from "./ErrorSteps";

export function PreviewErrorsBlock({ errors }: BlockOf<"preview-errors">) {
  return (
    <div className="card py-1">
      <p className="px-2.5 py-1 font-medium">Errors in the preview went back to the agent</p>
      <ErrorSteps errors={errors} />
    </div>
  );
}
