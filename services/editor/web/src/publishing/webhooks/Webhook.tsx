import { KeyRound, Pencil, Power, Send, Trash2 } from "lucide-react";
import { toast } from "sonner";
import { change, reportFailure } from "@/api/queries";
import type { Schema } from "@/api/types";
import { useSite } from "@/site/SiteContext";
import { Badge } from "@/ui/Badge";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Expander } from "@/ui/Expander";
import { MenuItem, MenuSeparator, MoreMenu } from "@/ui/Menu";
import { Deliveries } from "./Deliveries";
import { showSecret, WebhookDialog } from "./dialogs";

export function Webhook({ webhook, isAlone }: { webhook: Schema["Webhook"]; isAlone: boolean }) {
  const { webhookId, url, events, isEnabled } = webhook;
  const { siteId } = useSite();
  const target = { siteId, webhookId };
  const test = () =>
    reportFailure(
      "No test was sent",
      change("test_webhook", target).then(() => toast.success("Test event on its way")),
    );
  const toggle = () =>
    reportFailure("The webhook was not changed", change("update_webhook", { ...target, isEnabled: !isEnabled }));
  const rotate = () =>
    showDialog(
      <FormDialog
        title="Rotate the secret?"
        description="For a day, deliveries are signed with both the new secret and the one before it."
        submit="Rotate"
        onSubmit={() => change("rotate_webhook_secret", target).then(showSecret)}
      />,
    );
  const remove = () =>
    showDialog(
      <FormDialog
        title="Delete this webhook?"
        description="Its deliveries go with it, also those still to be sent."
        submit="Delete"
        look="danger"
        onSubmit={() => change("delete_webhook", target)}
      />,
    );
  const aside = (
    <>
      {!isEnabled && <Badge tone="warning">Off</Badge>}
      <MoreMenu label="Webhook options">
        <MenuItem icon={Send} disabledBecause={isEnabled ? undefined : "Switch it on first."} onSelect={test}>
          Send a test event
        </MenuItem>
        <MenuItem icon={Pencil} onSelect={() => showDialog(<WebhookDialog {...{ siteId, webhook }} />)}>
          Edit
        </MenuItem>
        <MenuItem icon={KeyRound} onSelect={rotate}>
          Rotate secret
        </MenuItem>
        <MenuItem icon={Power} onSelect={toggle}>
          Switch {isEnabled ? "off" : "on"}
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={Trash2} tone="danger" onSelect={remove}>
          Delete
        </MenuItem>
      </MoreMenu>
    </>
  );
  return (
    <Expander title={url} detail={events.join(", ")} aside={aside} isOpenByDefault={isAlone}>
      <Deliveries {...target} />
    </Expander>
  );
}
