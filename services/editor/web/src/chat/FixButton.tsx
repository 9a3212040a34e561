import { Sparkles } from "lucide-react";
import { useState } from "react";
import type { Schema } from "@/api/types";
import { Button } from "@/ui/Button";
import { useHandOff } from "./useHandOff";

/** The cause of a failure is at the end of its output, and a message has no room for all of it. */
const LATEST_CHARS = 16_000;

export function FixButton({ request, errors }: { request: string; errors: Schema["PageError"][] }) {
  const { askToFix, disabledBecause } = useHandOff();
  const [isSending, setSending] = useState(false);
  const send = async () => {
    setSending(true);
    await askToFix(
      request,
      errors.map((error) => ({ ...error, message: [...error.message].slice(-LATEST_CHARS).join("") })),
    );
    setSending(false);
  };
  return (
    <Button small icon={Sparkles} busy={isSending} disabledBecause={disabledBecause} onClick={send}>
      Fix with AI
    </Button>
  );
}
