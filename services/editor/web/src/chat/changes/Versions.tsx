import { useState } from "react";
import { useAnswer } from "@/api/queries";
import type { Schema } from "@/api/types";
import { SelectField } from "@/ui/Field";
import { Loaded } from "@/ui/Loaded";
import type { ChatAddress } from "../composer/drafts";
import { labelsByPath } from "./ConflictList";
import { SideBySide } from "./SideBySide";

/** Each file of a chat's unmerged changes, beside the site's. */
export default function Versions({ chat, unmerged }: { chat: ChatAddress; unmerged: Schema["Unmerged"] }) {
  const diff = useAnswer("diff_chat", chat, { gcTime: 0 });
  const labels = labelsByPath(unmerged);
  const [chosen, choose] = useState([...labels.keys()][0]);
  return (
    <Loaded query={diff}>
      {({ files, hasMore }) => {
        const file = files.find(({ path }) => path === chosen) ?? files[0];
        if (!file) return <p className="text-muted">No files have changed.</p>;
        return (
          <>
            <SelectField
              label="File"
              hint={hasMore ? "More files changed than can be listed." : undefined}
              value={file.path}
              onChange={(event) => choose(event.target.value)}
            >
              {files.map(({ path }) => (
                <option key={path} value={path}>
                  {[path, labels.get(path)].filter(Boolean).join(" · ")}
                </option>
              ))}
            </SelectField>
            <SideBySide key={file.path} chat={chat} path={file.path} />
          </>
        );
      }}
    </Loaded>
  );
}
