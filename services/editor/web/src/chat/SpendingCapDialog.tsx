import { change } from "@/api/queries";
import type { Chat } from "@/api/types";
import { formatCredits } from "@/format";
import { FormDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import type { Fields } from "@/ui/Form";

export function SpendingCapDialog({ siteId, chat }: { siteId: string; chat: Chat }) {
  const save = ({ optional, text }: Fields) =>
    change("set_spending_cap", { siteId, chatId: chat.chatKey, credits: optional("cap") ? Number(text("cap")) : null });
  const description = `The chat stops when its total reaches the cap. So far it has spent ${formatCredits(chat.spent)}.`;
  return (
    <FormDialog title="Spending cap" description={description} submit="Save" onSubmit={save}>
      <Field
        label="Cap, in credits"
        hint="Leave it empty for no cap."
        name="cap"
        type="number"
        min={0}
        step="any"
        defaultValue={chat.spendingCap ?? ""}
      />
    </FormDialog>
  );
}
