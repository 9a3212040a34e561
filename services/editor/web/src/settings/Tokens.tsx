import { Plus } from "lucide-react";
import { change, useAnswer } from "@/api/queries";
import type { Schema, Workspace } from "@/api/types";
import { formatDate } from "@/format";
import { Button } from "@/ui/Button";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Checkbox, Field } from "@/ui/Field";
import type { Fields } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { SecretDialog } from "@/ui/SecretDialog";
import { Section } from "@/ui/Section";
import { Table, TwoLines } from "@/ui/Table";

const scopeHints: Record<Schema["Scope"], string> = {
  "sites:read": "Read sites, files and chats.",
  "sites:write": "Create sites, send messages and write files.",
  "sites:delete": "Clear and close chats, and discard their changes.",
  "workspace:manage": "Manage people, tokens and settings.",
};
const scopes = Object.keys(scopeHints) as Schema["Scope"][];

export function Tokens({ workspace: { workspaceId } }: { workspace: Workspace }) {
  const list = useAnswer("list_tokens", { workspaceId });
  const revoke = ({ tokenId, name, isOperators }: Schema["Token"]) =>
    showDialog(
      <FormDialog
        title={`Revoke ${name}?`}
        description={`Anything that uses it loses access at once${isOperators ? ", in every workspace" : ""}.`}
        submit="Revoke"
        look="danger"
        onSubmit={() => change("revoke_token", { workspaceId, tokenId })}
      />,
    );
  const create = (
    <Button look="primary" icon={Plus} onClick={() => showDialog(<NewTokenDialog workspaceId={workspaceId} />)}>
      New token
    </Button>
  );
  return (
    <Section title="API tokens" description="A token lets a program act as you in this workspace." action={create}>
      <Loaded query={list}>
        {({ tokens }) => (
          <Table
            rows={tokens}
            keyOf={(token) => token.tokenId}
            empty="There are no tokens yet."
            columns={[
              { heading: "Token", cell: (token) => <TwoLines first={token.name} second={token.scopes.join(", ")} /> },
              { heading: "Holder", cell: (token) => token.holderName },
              {
                heading: "Last used",
                kind: "detail",
                cell: (token) => (token.lastUsedAt ? formatDate(token.lastUsedAt) : "Never"),
              },
              {
                heading: "Actions",
                kind: "actions",
                cell: (token) => (
                  <Button small onClick={() => revoke(token)}>
                    Revoke
                  </Button>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}

function NewTokenDialog({ workspaceId }: { workspaceId: string }) {
  const create = async (fields: Fields) => {
    const { token } = await change("create_token", {
      workspaceId,
      name: fields.text("name"),
      scopes: scopes.filter(fields.has),
    });
    showDialog(
      <SecretDialog title="Copy your token" description="It is not shown again." label="Token" secret={token} />,
    );
  };
  return (
    <FormDialog title="New token" submit="Create token" onSubmit={create}>
      <Field label="Name" name="name" required maxLength={200} />
      <fieldset className="space-y-2">
        <legend className="font-medium">Scopes</legend>
        {scopes.map((scope) => (
          <Checkbox
            key={scope}
            name={scope}
            label={scope}
            hint={scopeHints[scope]}
            defaultChecked={scope !== "sites:delete"}
          />
        ))}
      </fieldset>
    </FormDialog>
  );
}
