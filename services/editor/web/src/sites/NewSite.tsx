import { useMutation } from "@tanstack/react-query";
import { ArrowRight, FileArchive } from "lucide-react";
import { useState, type FormEvent } from "react";
import { navigate } from "wouter/use-browser-location";
import { call } from "@/api/call";
import { reportFailure } from "@/api/queries";
import type { Workspace } from "@/api/types";
import { sendMessage } from "@/chat/composer/sendMessage";
import { countOf } from "@/format";
import { ModelMenu } from "@/models/ModelMenu";
import { ScriptedNotice } from "@/models/ScriptedNotice";
import { paths } from "@/paths";
import { Button } from "@/ui/Button";
import { showDialog } from "@/ui/Dialog";
import { Notice } from "@/ui/Notice";
import { ImportDialog } from "./ImportDialog";
import { TemplateChoice } from "./TemplateChoice";

const nameFrom = (prompt: string) => [...prompt.trim().split(/\s+/, 5).join(" ")].slice(0, 60).join("");

export function NewSite({ workspace }: { workspace: Workspace }) {
  const { workspaceId } = workspace;
  const [prompt, setPrompt] = useState("");
  const [name, setName] = useState("");
  const [template, setTemplate] = useState<string>();
  const [model, chooseModel] = useState<string | null>(null);
  const creation = useMutation({
    mutationFn: async () => {
      const { siteId } = await call("create_site", {
        workspaceId,
        template,
        name: name.trim() || nameFrom(prompt) || "New site",
      });
      if (model) await reportFailure("The model was not changed", call("set_chat_model", { siteId, model }));
      // A refused prompt waits in the new site's composer.
      if (prompt.trim()) await sendMessage({ siteId, chatId: "main", text: prompt });
      navigate(paths.site(siteId));
    },
  });

  const limit = workspace.limits.sites;
  const isFull = limit != null && (workspace.sites ?? 0) >= limit;
  const obstacle = isFull
    ? `Your plan allows ${countOf(limit, "site")}. A larger plan makes room for more.`
    : undefined;
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (!obstacle && !creation.isPending) creation.mutate();
  };

  return (
    <form onSubmit={submit} className="space-y-3">
      <label htmlFor="prompt" className="block text-xl font-semibold tracking-tight">
        What shall we build?
      </label>
      <div className="card rounded-xl border-edge shadow-xs has-[textarea:focus]:border-accent">
        <textarea
          id="prompt"
          rows={3}
          value={prompt}
          onChange={(event) => setPrompt(event.target.value)}
          placeholder="A site for a bakery, with a menu, opening hours and a contact form"
          className="block w-full resize-none px-4 pt-3 text-base outline-none"
        />
        <div className="flex flex-wrap items-center gap-2 p-3">
          <input
            aria-label="Site name"
            placeholder="Name (optional)"
            maxLength={200}
            value={name}
            onChange={(event) => setName(event.target.value)}
            className="control w-1/2 border-line sm:w-56"
          />
          <ModelMenu {...{ workspaceId, model }} onChoose={chooseModel} />
          <div className="ml-auto flex gap-2">
            <Button
              look="quiet"
              icon={FileArchive}

              disabledBecause={obstacle}
              onClick={() => showDialog(<ImportDialog workspaceId={workspaceId} />)}
            >
              Import a zip
            </Button>
            <Button type="submit" look="primary" busy={creation.isPending} disabledBecause={obstacle}>
              {prompt.trim() ? "Build site" : "Use template"} <ArrowRight />
            </Button>
          </div>
        </div>
      </div>
      <TemplateChoice chosen={template} onChoose={setTemplate} />
      <ScriptedNotice {...{ workspaceId, model }} />
      {creation.error && (
        <Notice tone="danger" role="alert">
          {creation.error.message}
        </Notice>
      )}
    </form>
  );
}
