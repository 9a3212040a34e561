import { change } from "@/api/queries";
import type { Schema } from "@/api/types";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Checkbox, Field } from "@/ui/Field";
import type { Fields } from "@/ui/Form";
import { SecretDialog } from "@/ui/SecretDialog";

const hints: Partial<Record<Schema["WebhookEvent"], string>> = {
  "site.published": "A new release went online.",
  "site.publish_failed": "A publish failed or was stopped.",
  "site.rolled_back": "An earlier release went online again.",
  "site.unpublished": "The site was taken offline.",
  "turn.ended": "An agent’s turn ended.",
  "changes.merged": "Changes landed on the site.",
  "changes.unmerged": "A chat’s changes could not be merged.",
};
const siteEvents = Object.keys(hints) as Schema["WebhookEvent"][];

export function showSecret({ secret }: Schema["WebhookSecret"]) {
  const description = "Your server checks each delivery’s signature with it. It is not shown again.";
  showDialog(<SecretDialog title="Copy the signing secret" description={description} label="Secret" secret={secret} />);
}

/** Without a `webhook`, it makes one. */
export function WebhookDialog({ siteId, webhook }: { siteId: string; webhook?: Schema["Webhook"] }) {
  const save = async ({ text, has }: Fields) => {
    const input = { siteId, url: text("url"), events: siteEvents.filter(has) };
    if (input.events.length === 0) throw new Error("Choose at least one event.");
    if (webhook) await change("update_webhook", { ...input, webhookId: webhook.webhookId });
    else showSecret(await change("create_webhook", input));
  };
  return (
    <FormDialog
      title={webhook ? "Edit webhook" : "New webhook"}
      submit={webhook ? "Save" : "Create webhook"}
      onSubmit={save}
    >
      <Field
        label="Address"
        name="url"
        type="url"
        placeholder="https://example.com/webhook"
        defaultValue={webhook?.url}
        required
      />
      <fieldset className="space-y-2">
        <legend className="font-medium">Events</legend>
        {siteEvents.map((event) => (
          <Checkbox
            key={event}
            name={event}
            label={event}
            hint={hints[event]}
            defaultChecked={webhook?.events.includes(event) ?? true}
          />
        ))}
      </fieldset>
    </FormDialog>
  );
}
