import { clsx } from "clsx";
import type { ReactNode } from "react";
import { Button } from "./Button";

interface Column<Row> {
  heading: string;
  cell: (row: Row) => ReactNode;
  /** A `detail` gives way on a phone. */
  kind?: "number" | "actions" | "detail";
}

interface Props<Row> {
  rows: Row[];
  keyOf: (row: Row) => string | number;
  columns: Column<Row>[];
  empty: string;
}

const kinds = {
  number: "text-right tabular-nums max-sm:pl-0 [&:is(td)]:whitespace-nowrap",
  actions: "w-px text-right",
  detail: "max-sm:hidden text-muted",
};

const NoRows = ({ text }: { text: string }) => <p className="card px-4 py-8 text-center text-muted">{text}</p>;

export function List({ empty, children }: { empty: string; children: ReactNode[] }) {
  return children.length === 0 ? <NoRows text={empty} /> : <ul className="card divide-y">{children}</ul>;
}

export function Table<Row>({ rows, keyOf, columns, empty }: Props<Row>) {
  if (rows.length === 0) return <NoRows text={empty} />;
  return (
    <div className="card relative overflow-x-auto">
      <table className="w-full text-left">
        <thead className="text-xs text-muted">
          <tr>
            {columns.map(({ heading, kind }) => (
              <th key={heading} className={clsx("px-3 py-2 font-medium", kind && kinds[kind])}>
                <span className={clsx(kind === "actions" && "sr-only")}>{heading}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)} className="border-t">
              {columns.map(({ heading, kind, cell }) => (
                <td key={heading} className={clsx("px-3 py-2", kind ? kinds[kind] : "first:wrap-anywhere")}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function TwoLines({ first, second }: { first: ReactNode; second: ReactNode }) {
  return (
    <div className="min-w-0">
      <div className="font-medium">{first}</div>
      <div className="text-xs text-muted">{second}</div>
    </div>
  );
}

export function ShowOlder({
  query,
}: {
  query: { hasNextPage: boolean; isFetchingNextPage: boolean; fetchNextPage: () => unknown };
}) {
  if (!query.hasNextPage) return null;
  return (
    <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
      Show older
    </Button>
  );
}
