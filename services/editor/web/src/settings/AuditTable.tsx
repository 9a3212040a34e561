import type { InfiniteData, UseInfiniteQueryResult } from "@tanstack/react-query";
import type { Schema } from "@/api/types";
import { capitalise, formatTime } from "@/format";
import { Loaded } from "@/ui/Loaded";
import { ShowOlder, Table, TwoLines } from "@/ui/Table";

/** Turns `member.role_changed` or `deletesProjects` into words, so that new actions need no entry here. */
const inWords = (name: string) => capitalise(name.replace(/[._]/g, " ").replace(/[A-Z]/g, " $&").toLowerCase());

/** Ids mean nothing to a reader, apart from a chat's. */
function describe(detail: unknown) {
  return Object.entries(detail ?? {})
    .filter(([key, value]) => value !== null && (key === "chatId" || !key.endsWith("Id")))
    .map(([key, value]) => `${inWords(key.replace(/Id$/, ""))}: ${[value].flat().join(", ")}`)
    .join(" · ");
}

export function AuditTable({ log }: { log: UseInfiniteQueryResult<InfiniteData<Schema["AuditLog"]>> }) {
  return (
    <>
      <Loaded query={log}>
        {({ pages }) => (
          <Table
            rows={pages.flatMap((page) => page.entries)}
            keyOf={(entry) => entry.entryId}
            empty="Nothing has been recorded yet."
            columns={[
              {
                heading: "What",
                cell: (entry) => <TwoLines first={inWords(entry.action)} second={describe(entry.detail)} />,
              },
              {
                heading: "Who and when",
                cell: ({ userName, tokenId, at }) => (
                  <TwoLines
                    first={tokenId ? `${userName}, by token` : userName}
                    second={<span className="whitespace-nowrap">{formatTime(at)}</span>}
                  />
                ),
              },
            ]}
          />
        )}
      </Loaded>
      <ShowOlder query={log} />
    </>
  );
}
