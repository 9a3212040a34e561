import { useMutation } from "@tanstack/react-query";
import { Check, Copy } from "lucide-react";
import { change } from "@/api/queries";
import type { Schema } from "@/api/types";
import { useSite } from "@/site/SiteContext";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Expander } from "@/ui/Expander";
import { Notice } from "@/ui/Notice";
import { Table } from "@/ui/Table";
import { useCopy } from "@/ui/useCopy";

export function Domain({ domain, isVerified, proofName, proofValue, target }: Schema["Domain"]) {
  const { siteId } = useSite();
  const verify = useMutation({ mutationFn: () => change("verify_domain", { siteId, domain }) });
  const remove = () =>
    showDialog(
      <FormDialog
        title={`Remove ${domain}?`}
        description="The site is no longer served there."
        submit="Remove"
        look="danger"
        onSubmit={() => change("remove_domain", { siteId, domain })}
      />,
    );
  const records = [
    { type: "TXT", name: proofName, value: proofValue },
    { type: "CNAME", name: domain, value: target },
  ];
  return (
    <Expander
      title={domain}
      detail={isVerified ? "Serves the site while it is published" : "Set these records with your DNS provider"}
      aside={isVerified ? <Badge tone="accent">Verified</Badge> : <Badge tone="warning">Not verified</Badge>}
      isOpenByDefault={!isVerified}
    >
      <Table
        rows={records}
        keyOf={({ type }) => type}
        empty=""
        columns={[
          {
            heading: "Type",
            cell: ({ type }) => <span className="text-xs font-medium whitespace-nowrap">{type}</span>,
          },
          { heading: "Name", cell: ({ name }) => <Copyable text={name} /> },
          { heading: "Value", cell: ({ value }) => <Copyable text={value} /> },
        ]}
      />
      {verify.error && (
        <Notice tone="warning" role="alert">
          {verify.error.message}
        </Notice>
      )}
      <div className="flex gap-2">
        {!isVerified && (
          <Button small look="primary" busy={verify.isPending} onClick={() => verify.mutate()}>
            Verify
          </Button>
        )}
        <Button small onClick={remove}>
          Remove
        </Button>
      </div>
    </Expander>
  );
}

function Copyable({ text }: { text: string }) {
  const { isCopied, copy } = useCopy(text);
  return (
    <span className="flex items-center gap-1">
      <code className="text-xs wrap-anywhere">{text}</code>
      <Button look="quiet" small icon={isCopied ? Check : Copy} label="Copy" onClick={copy} />
    </span>
  );
}
