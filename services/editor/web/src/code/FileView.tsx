import { ArrowLeft } from "lucide-react";
import { useAnswer } from "@/api/queries";
import { useSite } from "@/site/SiteContext";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Loaded } from "@/ui/Loaded";
import { Source } from "./Source";

export function FileView({ path, onBack }: { path: string; onBack: () => void }) {
  const file = useAnswer("read_file", { siteId: useSite().siteId, path });
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <div className="flex h-10 shrink-0 items-center gap-2 border-b px-3">
        <Button look="quiet" icon={ArrowLeft} label="Back to the files" className="-ml-2 md:hidden" onClick={onBack} />
        <h2 className="flex-1 truncate font-mono text-xs">{path}</h2>
        <Badge>Read-only</Badge>
      </div>
      <Loaded query={file}>{({ content }) => <Source path={path} text={content} />}</Loaded>
    </div>
  );
}
