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
  return (
    <Expander
      title={domain}
      detail={isVerified ? "Serves the site while it is published" : "Needs two DNS records"}
      aside={isVerified ? <Badge tone="accent">Verified</Badge> : <Badge tone="warning">Not verified</Badge>}
      isOpenByDefault={!isVerified}
    >
      <DnsRecord type="TXT" name={proofName} value={proofValue} />
      <DnsRecord type="CNAME" name={domain} value={target} />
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

function DnsRecord({ type, name, value }: { type: string; name: string; value: string }) {
  return (
    <section aria-label={`${type} record`} className="card bg-canvas py-1.5 pr-1.5 pl-3 text-xs">
      <h3 className="py-1 font-semibold">{type} record</h3>
      <Copyable label="Name" text={name} />
      <Copyable label="Value" text={value} />
    </section>
  );
}

function Copyable({ label, text }: { label: string; text: string }) {
  const { isCopied, copy } = useCopy(text);
  return (
    <p className="flex items-center gap-2">
      <span className="w-10 shrink-0 text-muted">{label}</span>
      <code className="flex-1 break-all">{text}</code>
      <Button
        look="quiet"
        small
        icon={isCopied ? Check : Copy}
        label={`Copy the ${label.toLowerCase()}`}
        onClick={copy}
      />
    </p>
  );
}
