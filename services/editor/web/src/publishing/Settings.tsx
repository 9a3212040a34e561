import { toast } from "sonner";
import { change, useAnswer } from "@/api/queries";
import type { Schema } from "@/api/types";
import { useSite } from "@/site/SiteContext";
import { Checkbox, Field, SelectField, TextField } from "@/ui/Field";
import { Form, type Fields } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { Section } from "@/ui/Section";
import { formatRedirects, parseRedirects } from "./redirects";

export default function Settings() {
  const { siteId } = useSite();
  // The form takes its values once, so it must not start from an earlier visit's.
  const saved = useAnswer("get_publish_settings", { siteId }, { gcTime: 0 });
  const save = async ({ text, has, optional }: Fields) => {
    const settings = {
      buildCommand: text("buildCommand").trim() || null,
      outputFolder:
        text("outputFolder")
          .trim()
          .replace(/^\.?\/|\/$/g, "") || null,
      unknownPages: optional("unknownPages") as Schema["UnknownPages"] | undefined,
      publishesSourceMaps: has("publishesSourceMaps"),
      redirects: parseRedirects(text("redirects")),
    };
    await change("set_publish_settings", { siteId, settings });
    toast.success("Settings saved");
  };
  return (
    <Section title="Settings" description="Redirects apply at once, and the rest from the next publish.">
      <Loaded query={saved}>
        {({ buildCommand, outputFolder, unknownPages, publishesSourceMaps, redirects }) => (
          <div className="card p-4">
            <Form submit="Save" onSubmit={save}>
              <Field
                label="Build command"
                name="buildCommand"
                placeholder="The site’s build script"
                defaultValue={buildCommand ?? ""}
              />
              <Field
                label="Output folder"
                name="outputFolder"
                placeholder="Found automatically"
                defaultValue={outputFolder ?? ""}
              />
              <SelectField label="An unknown page gets" name="unknownPages" defaultValue={unknownPages ?? ""}>
                <option value="">Whichever suits the site</option>
                <option value="not_found">Status 404, with 404.html</option>
                <option value="app">index.html, for a single-page app</option>
              </SelectField>
              <Checkbox
                label="Publish source maps"
                hint="Visitors can then read the site’s source."
                name="publishesSourceMaps"
                defaultChecked={publishesSourceMaps}
              />
              <TextField
                label="Redirects"
                hint="One on each line: from, to, and a status if it is not 301. The first that matches applies."
                name="redirects"
                placeholder={"/old /new\n/blog/* /news/* 302"}
                spellCheck={false}
                defaultValue={formatRedirects(redirects)}
              />
            </Form>
          </div>
        )}
      </Loaded>
    </Section>
  );
}
