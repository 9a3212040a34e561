import { Check, Copy } from "lucide-react";
import { Button } from "./Button";
import { closeDialog, Dialog } from "./Dialog";
import { Field } from "./Field";
import { useCopy } from "./useCopy";

/** Shows a token or link that the server will not give again. */
export function SecretDialog(props: { title: string; description: string; label: string; secret: string }) {
  const { isCopied, copy } = useCopy(props.secret);
  return (
    <Dialog title={props.title} description={props.description}>
      <Field label={props.label} readOnly value={props.secret} onFocus={(event) => event.target.select()} />
      <div className="flex justify-end gap-2">
        <Button onClick={closeDialog}>Done</Button>
        <Button look="primary" icon={isCopied ? Check : Copy} onClick={copy}>
          {isCopied ? "Copied" : "Copy"}
        </Button>
      </div>
    </Dialog>
  );
}
