import { Plus } from "lucide-react";
import { change, useAnswer } from "@/api/queries";
import { useSite } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Loaded } from "@/ui/Loaded";
import { Section } from "@/ui/Section";
import { List } from "@/ui/Table";
import { Domain } from "./Domain";

export default function Domains() {
  const { siteId } = useSite();
  const list = useAnswer("list_domains", { siteId });
  const add = () =>
    showDialog(
      <FormDialog
        title="Add a domain"
        description="You then set two DNS records for it."
        submit="Add domain"
        onSubmit={({ text }) =>
          change("add_domain", {
            siteId,
            domain: text("domain")
              .trim()
              .replace(/^https?:\/\/|\/$/gi, ""),
          })
        }
      >
        <Field label="Domain" name="domain" placeholder="www.example.com" autoCapitalize="off" required />
      </FormDialog>,
    );
  return (
    <Section
      title="Domains"
      description="Serve the published site at an address of your own."
      action={
        <Button icon={Plus} onClick={add}>
          Add domain
        </Button>
      }
    >
      <Loaded query={list}>
        {({ domains }) => (
          <List empty="There are no domains yet.">
            {domains.map((domain) => (
              <Domain key={domain.domain} {...domain} />
            ))}
          </List>
        )}
      </Loaded>
    </Section>
  );
}
