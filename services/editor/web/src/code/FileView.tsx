import { ArrowLeft, FileQuestion } from "lucide-react";
import { useAnswer } from "@/api/queries";
import { hasCode } from "@/api/refusal";
import type { Schema } from "@/api/types";
import { ReferenceButton } from "@/chat/ReferenceButton";
import { useSite } from "@/site/SiteContext";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { LockMenu } from "./LockMenu";
import { Source, type Span } from "./Source";

const owners = { ai: "Owner: AI", user: "Owner: your team", template: "Owner: template" };

export function FileView({
  path,
  owner,
  marked,
  onBack,
}: {
  path: string;
  owner: Schema["Owner"] | undefined;
  marked: Span[] | undefined;
  onBack: () => void;
}) {
  const file = useAnswer("read_file", { siteId: useSite().siteId, path });
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <div className="flex h-10 shrink-0 items-center gap-2 border-b px-3">
        <Button look="quiet" icon={ArrowLeft} label="Back to the files" className="-ml-2 md:hidden" onClick={onBack} />
        <h2 className="flex-1 truncate font-mono text-xs">{path}</h2>
        {owner && <Badge tone={owner === "user" ? "accent" : "neutral"}>{owners[owner]}</Badge>}
        <ReferenceButton to={path} />
        <LockMenu path={path} />
      </div>
      {hasCode(file.error, "not_text") ? (
        <Empty icon={FileQuestion} title="This file is not text">
          It is part of the source that you can download.
        </Empty>
      ) : (
        <Loaded query={file}>{({ content }) => <Source path={path} text={content} marked={marked} />}</Loaded>
      )}
    </div>
  );
}
