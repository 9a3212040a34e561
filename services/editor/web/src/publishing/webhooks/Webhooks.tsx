import { Plus } from "lucide-react";
import { useAnswer } from "@/api/queries";
import { useSite } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { showDialog } from "@/ui/Dialog";
import { Loaded } from "@/ui/Loaded";
import { Section } from "@/ui/Section";
import { List } from "@/ui/Table";
import { WebhookDialog } from "./dialogs";
import { Webhook } from "./Webhook";

export default function Webhooks() {
  const { siteId } = useSite();
  const list = useAnswer("list_webhooks", { siteId });
  const create = (
    <Button icon={Plus} onClick={() => showDialog(<WebhookDialog siteId={siteId} />)}>
      New webhook
    </Button>
  );
  return (
    <Section title="Webhooks" description="Have this site’s events sent to your server, signed." action={create}>
      <Loaded query={list}>
        {({ webhooks }) => (
          <List empty="There are no webhooks yet.">
            {webhooks.map((webhook) => (
              <Webhook key={webhook.webhookId} webhook={webhook} isAlone={webhooks.length === 1} />
            ))}
          </List>
        )}
      </Loaded>
    </Section>
  );
}
