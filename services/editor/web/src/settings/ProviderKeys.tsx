import { change } from "@/api/queries";
import type { Schema } from "@/api/types";
import { Button } from "@/ui/Button";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Section } from "@/ui/Section";
import { Table, TwoLines } from "@/ui/Table";

export function ProviderKeys({ workspaceId, providers }: { workspaceId: string; providers: Schema["ProviderKey"][] }) {
  const set = (provider: string, key: string | null) => change("set_provider_key", { workspaceId, provider, key });
  const askForKey = (provider: string) =>
    showDialog(
      <FormDialog
        title={`Key for ${provider}`}
        description="It is stored encrypted, and never shown again."
        submit="Save key"
        onSubmit={({ text }) => set(provider, text("key").trim())}
      >
        <Field label="API key" name="key" type="password" autoComplete="off" required />
      </FormDialog>,
    );
  const askToRemove = (provider: string) =>
    showDialog(
      <FormDialog
        title={`Remove the key for ${provider}?`}
        description="Its models cost credits again, or stop working if they need a key of yours."
        submit="Remove key"
        look="danger"
        onSubmit={() => set(provider, null)}
      />,
    );
  const actions = ({ provider, keyEnding }: Schema["ProviderKey"]) => (
    <div className="flex justify-end gap-2">
      <Button small onClick={() => askForKey(provider)}>
        {keyEnding ? "Replace" : "Add key"}
      </Button>
      {keyEnding && (
        <Button small onClick={() => askToRemove(provider)}>
          Remove
        </Button>
      )}
    </div>
  );
  return (
    <Section
      title="Your own keys"
      description="With a key of yours, the provider bills you and its models cost no credits."
    >
      <Table
        rows={providers}
        keyOf={({ provider }) => provider}
        empty="No provider here takes a workspace’s own key."
        columns={[
          {
            heading: "Provider",
            cell: ({ provider, keyEnding }) => (
              <TwoLines first={provider} second={keyEnding ? `Key ending in ${keyEnding}` : "No key"} />
            ),
          },
          { heading: "Actions", kind: "actions", cell: actions },
        ]}
      />
    </Section>
  );
}
