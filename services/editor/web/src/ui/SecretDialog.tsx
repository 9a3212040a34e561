import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { Button } from "./Button";
import { closeDialog, Dialog } from "./Dialog";
import { Field } from "./Field";

/** Shows a token or link that the server will not give again. */
export function SecretDialog(props: { title: string; description: string; label: string; secret: string }) {
  const [isCopied, setCopied] = useState(false);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(props.secret);
      setCopied(true);
    } catch {
      toast.error("The browser did not allow copying", { description: "Select the text and copy it by hand." });
    }
  };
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
