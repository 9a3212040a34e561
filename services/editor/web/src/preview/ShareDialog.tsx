import { change, reportFailure, useAnswer } from "@/api/queries";
import type { Schema } from "@/api/types";
import { countOf, formatDate } from "@/format";
import { Button } from "@/ui/Button";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Field, SelectField } from "@/ui/Field";
import type { Fields } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { SecretDialog } from "@/ui/SecretDialog";
import { Table, TwoLines } from "@/ui/Table";

const LIFETIMES_IN_DAYS = [1, 7, 30, 365];

const describe = ({ name, expiresAt }: Schema["PreviewLink"]) => (
  <TwoLines
    first={name || "Unnamed link"}
    second={expiresAt ? `Until ${formatDate(expiresAt)}` : "Until it is revoked"}
  />
);

export function ShareDialog({ siteId }: { siteId: string }) {
  const list = useAnswer("list_preview_links", { siteId });
  const create = async ({ optional, text }: Fields) => {
    const { url } = await change("create_preview_link", {
      siteId,
      name: optional("name"),
      days: Number(text("days")) || null,
    });
    showDialog(
      <SecretDialog title="Copy the link" description="It is not shown again." label="Preview link" secret={url} />,
    );
  };
  const revoke = ({ linkId }: Schema["PreviewLink"]) => (
    <Button
      small
      onClick={() => reportFailure("The link still works", change("revoke_preview_link", { siteId, linkId }))}
    >
      Revoke
    </Button>
  );
  return (
    <FormDialog
      title="Share the preview"
      description="Anyone with a link can look at the preview without an account, and so read the site’s source."
      submit="Create link"
      onSubmit={create}
    >
      <Field label="Whom it is for" name="name" placeholder="Optional" maxLength={200} />
      <SelectField label="Works for" name="days" defaultValue={7}>
        {LIFETIMES_IN_DAYS.map((days) => (
          <option key={days} value={days}>
            {countOf(days, "day")}
          </option>
        ))}
        <option value="">As long as it is not revoked</option>
      </SelectField>
      <Loaded query={list}>
        {({ links }) => (
          <Table
            rows={links}
            keyOf={(link) => link.linkId}
            empty="There are no links yet."
            columns={[
              { heading: "Link", cell: describe },
              { heading: "Actions", kind: "actions", cell: revoke },
            ]}
          />
        )}
      </Loaded>
    </FormDialog>
  );
}
