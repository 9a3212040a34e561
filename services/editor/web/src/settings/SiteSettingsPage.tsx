import { ArrowLeft, ShieldCheck } from "lucide-react";
import { toast } from "sonner";
import { Link } from "wouter";
import { change, useAnswer } from "@/api/queries";
import type { Site } from "@/api/types";
import { paths } from "@/paths";
import { Page, PageHeading } from "@/shell/Page";
import { buttonClass } from "@/ui/Button";
import { Empty } from "@/ui/Empty";
import { Checkbox, Field } from "@/ui/Field";
import { Form, type Fields } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { FormCard, Section } from "@/ui/Section";
import { Facts } from "./Facts";
import { SiteAccess } from "./SiteAccess";

export default function SiteSettingsPage({ siteId }: { siteId: string }) {
  const site = useAnswer("get_site", { siteId });
  const back = (
    <Link href={paths.site(siteId)} className={buttonClass("quiet")}>
      <ArrowLeft /> Back to site
    </Link>
  );
  return (
    <Page title="Site settings" workspaceId={site.data?.workspaceId} site={site.data} actions={back}>
      <Loaded query={site}>{(data) => <SiteSettings site={data} />}</Loaded>
    </Page>
  );
}

function SiteSettings({ site }: { site: Site }) {
  if (!site.permissions.includes("manage_site")) {
    return <Empty icon={ShieldCheck} title="Only admins and owners change a site’s settings" />;
  }
  const save = async ({ text, has }: Fields) => {
    await change("update_site", {
      siteId: site.siteId,
      name: text("name"),
      viewersReadChats: has("viewersReadChats"),
      offersWallet: has("offersWallet"),
    });
    toast.success("Settings saved");
  };
  return (
    <div className="mx-auto w-full max-w-2xl space-y-8">
      <PageHeading>Site settings</PageHeading>
      <Section title="General">
        <FormCard>
          <Form submit="Save" onSubmit={save}>
            <Field label="Site name" name="name" defaultValue={site.name} required maxLength={200} />
            <Checkbox
              label="Let viewers read the chats"
              hint="Content editors too. Neither can send messages."
              name="viewersReadChats"
              defaultChecked={site.viewersReadChats}
            />
            <Checkbox
              label="Let agents make wallet requests"
              hint="They can ask a person’s Ethereum wallet to connect, sign or pay. That person decides each time."
              name="offersWallet"
              defaultChecked={site.offersWallet}
            />
          </Form>
        </FormCard>
      </Section>
      <Facts siteId={site.siteId} />
      <SiteAccess site={site} />
    </div>
  );
}
