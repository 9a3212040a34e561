import { Download } from "lucide-react";
import { useState } from "react";
import { useAnswer } from "@/api/queries";
import type { Schema, Workspace } from "@/api/types";
import { formatAmount } from "@/format";
import { buttonClass } from "@/ui/Button";
import { Loaded } from "@/ui/Loaded";
import { Figures, Section } from "@/ui/Section";
import { Table, TwoLines } from "@/ui/Table";
import { daysEndingToday } from "./days";
import { UsageChart } from "./UsageChart";

type Row = Schema["UsageRow"];

const sum = (rows: Row[], amount: (row: Row) => number) => rows.reduce((total, row) => total + amount(row), 0);
const creditsOf = (rows: Row[]) => sum(rows, (row) => row.usage.credits);

export function Usage({ workspace: { workspaceId } }: { workspace: Workspace }) {
  const [days, setDays] = useState(() => daysEndingToday(30));
  const [from, to] = [days[0], days.at(-1)];
  const report = useAnswer("get_usage", { workspaceId, from, to });
  const actions = (
    <div className="flex gap-2">
      <select
        aria-label="Period"
        className="control px-1.5"
        value={days.length}
        onChange={(event) => setDays(daysEndingToday(Number(event.target.value)))}
      >
        {[7, 30, 90].map((count) => (
          <option key={count} value={count}>
            Last {count} days
          </option>
        ))}
      </select>
      <a href={`/api/v1/workspaces/${workspaceId}/usage.csv?from=${from}&to=${to}`} download className={buttonClass()}>
        <Download /> Download CSV
      </a>
    </div>
  );
  return (
    <Section title="Usage" description="Days are counted in UTC." action={actions}>
      <Loaded query={report}>
        {({ rows }) => (
          <>
            <Figures
              figures={[
                ["Credits used", formatAmount(creditsOf(rows))],
                ["Charged", formatAmount(sum(rows, (row) => row.charged))],
                ["Model responses", formatAmount(sum(rows, (row) => row.responses))],
                ["Tokens written", formatAmount(sum(rows, (row) => row.usage.outputTokens))],
              ]}
            />
            <UsageChart
              bars={days.map((day) => ({ day, credits: creditsOf(rows.filter((row) => row.day === day)) }))}
            />
            <Table
              rows={bySpender(rows)}
              keyOf={({ key }) => key}
              empty="Nothing was used in this period."
              columns={[
                {
                  heading: "Chat",
                  cell: ({ row }) => (
                    <TwoLines first={row.chatTitle ?? row.description ?? "New chat"} second={row.siteName} />
                  ),
                },
                { heading: "Member", cell: ({ row }) => row.memberName },
                { heading: "Credits", kind: "number", cell: ({ credits }) => formatAmount(credits) },
              ]}
            />
          </>
        )}
      </Loaded>
    </Section>
  );
}

/** Sums the days of each member in each chat, largest first. */
function bySpender(rows: Row[]) {
  const totals = new Map<string, { key: string; row: Row; credits: number }>();
  for (const row of rows) {
    const key = JSON.stringify([row.memberId, row.siteId, row.chatId, row.description]);
    totals.set(key, { key, row, credits: (totals.get(key)?.credits ?? 0) + row.usage.credits });
  }
  return [...totals.values()].toSorted((a, b) => b.credits - a.credits);
}
