import { change, useAnswer } from "@/api/queries";
import { countOf, formatAmount } from "@/format";
import { useAccount } from "@/shell/SignedIn";
import { Button } from "@/ui/Button";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Loaded } from "@/ui/Loaded";
import { Figures, Section } from "@/ui/Section";

export function Credits({ workspaceId }: { workspaceId: string }) {
  const credits = useAnswer("get_credits", { workspaceId });
  const { isOperator } = useAccount();
  const grant = () =>
    showDialog(
      <FormDialog
        title="Grant credits"
        submit="Grant"
        onSubmit={({ text, optional }) =>
          change("grant_credits", { workspaceId, credits: Number(text("credits")), description: optional("note") })
        }
      >
        <Field label="Credits" name="credits" type="number" min={0.01} step="any" required />
        <Field label="Note (optional)" name="note" maxLength={200} />
      </FormDialog>,
    );
  return (
    <Section
      title="Credits"
      description="Chats spend them on the model’s tokens."
      action={isOperator && credits.data?.metered && <Button onClick={grant}>Grant credits</Button>}
    >
      <Loaded query={credits}>
        {({ metered, balance, held, holdingChats }) =>
          metered ? (
            <Figures
              figures={[
                ["Balance", formatAmount(balance)],
                [holdingChats > 0 ? `Set aside by ${countOf(holdingChats, "chat")}` : "Set aside", formatAmount(held)],
              ]}
            />
          ) : (
            <p className="card p-4">
              This workspace is unmetered: it needs no credits, and its usage is still recorded.
            </p>
          )
        }
      </Loaded>
    </Section>
  );
}
