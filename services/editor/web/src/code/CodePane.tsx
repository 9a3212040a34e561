import { clsx } from "clsx";
import { Code, Download } from "lucide-react";
import { useMemo, useState } from "react";
import { useAnswer } from "@/api/queries";
import type { Schema } from "@/api/types";
import { useSite } from "@/site/SiteContext";
import { buttonClass } from "@/ui/Button";
import { Empty } from "@/ui/Empty";
import { Hint } from "@/ui/Hint";
import { Loaded } from "@/ui/Loaded";
import { useIsPhone } from "@/ui/useIsPhone";
import { FileTree } from "./FileTree";
import { FileView } from "./FileView";
import { Matches } from "./Matches";
import type { Span } from "./Source";
import { UploadButton } from "./UploadButton";

export default function CodePane() {
  const { siteId } = useSite();
  const list = useAnswer("list_files", { siteId });
  const files = list.data?.files;
  const paths = useMemo(() => files?.map((file) => file.path) ?? [], [files]);
  return (
    <Loaded query={list}>
      {() =>
        paths.length > 0 ? (
          <Browser paths={paths} files={files ?? []} />
        ) : (
          <Empty icon={Code} title="No files yet" action={<UploadButton />}>
            They appear when a chat’s first changes are merged.
          </Empty>
        )
      }
    </Loaded>
  );
}

function Browser({ paths, files }: { paths: string[]; files: Schema["File"][] }) {
  const { siteId, name } = useSite();
  const [chosen, choose] = useState<{ path: string; marked?: Span[] }>();
  const [filter, setFilter] = useState("");
  // A phone has room for the list or a file, and starts with the list.
  const fallback = useIsPhone() ? undefined : (paths.find((path) => path === "index.html") ?? paths[0]);
  const open = chosen && paths.includes(chosen.path) ? chosen.path : fallback;
  return (
    <div className="flex min-h-0 flex-1">
      <div
        className={clsx(
          "flex shrink-0 flex-col bg-canvas max-md:w-full md:w-[min(15rem,40%)] md:border-r",
          open && "max-md:hidden",
        )}
      >
        <div className="flex p-2">
          <input
            type="search"
            aria-label="Search the files"
            placeholder="Search"
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
            className="control mr-1 flex-1 border-line"
          />
          <UploadButton />
          <Hint text="Download the source">
            <a
              href={`/api/v1/sites/${siteId}/export?format=zip`}
              download={`${name}.zip`}
              aria-label="Download the source"
              className={buttonClass("quiet", { square: true })}
            >
              <Download />
            </a>
          </Hint>
        </div>
        <FileTree paths={paths} filter={filter} open={open} onOpen={(path) => choose({ path })}>
          {filter.trim() && (
            <Matches text={filter} onOpen={({ path, line }) => choose({ path, marked: [{ line, count: 1 }] })} />
          )}
        </FileTree>
      </div>
      {open && (
        <FileView
          key={open}
          path={open}
          marked={open === chosen?.path ? chosen.marked : undefined}
          owner={files.find(({ path }) => path === open)?.owner}
          onBack={() => choose(undefined)}
        />
      )}
    </div>
  );
}
