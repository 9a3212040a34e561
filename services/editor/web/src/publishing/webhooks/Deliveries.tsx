import { RotateCw } from "lucide-react";
import { change, reportFailure, usePages } from "@/api/queries";
import type { Schema } from "@/api/types";
import { capitalise, countOf, formatRecentTime } from "@/format";
import { Badge, type Tone } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Expander } from "@/ui/Expander";
import { Loaded } from "@/ui/Loaded";
import { Log } from "@/ui/Log";
import { List, ShowOlder, Table, TwoLines } from "@/ui/Table";

/** No event announces a delivery. */
const POLLED = { refetchInterval: 2_000 };

const stateTones: Record<Schema["DeliveryState"], Tone> = { pending: "warning", delivered: "accent", failed: "danger" };

type Target = { siteId: string; webhookId: string };

export function Deliveries(target: Target) {
  const list = usePages(
    "list_webhook_deliveries",
    target,
    (page) => (page.hasMore ? page.deliveries.at(-1)?.deliveryId : undefined),
    POLLED,
  );
  return (
    <>
      <Loaded query={list}>
        {({ pages }) => (
          <List empty="Nothing has been sent in the last 30 days.">
            {pages
              .flatMap((page) => page.deliveries)
              .map((delivery) => (
                <Delivery key={delivery.deliveryId} {...{ target, delivery }} />
              ))}
          </List>
        )}
      </Loaded>
      <ShowOlder query={list} />
    </>
  );
}

function Delivery({ target, delivery }: { target: Target; delivery: Schema["Delivery"] }) {
  const { deliveryId, event, state, body, createdAt, nextAttemptAt, attempts } = delivery;
  const replay = () =>
    reportFailure("It was not sent again", change("replay_webhook_delivery", { ...target, deliveryId }));
  const next = nextAttemptAt ? [`next at ${formatRecentTime(nextAttemptAt)}`] : [];
  const aside = (
    <>
      <Badge tone={stateTones[state]}>{capitalise(state)}</Badge>
      <Button look="quiet" small icon={RotateCw} label="Replay" className="-mr-1.5" onClick={replay} />
    </>
  );
  return (
    <Expander
      title={event}
      detail={[formatRecentTime(createdAt), countOf(attempts.length, "attempt"), ...next].join(" · ")}
      aside={aside}
    >
      <Table
        rows={attempts}
        keyOf={({ at }) => at}
        empty="It has not been tried yet."
        columns={[
          { heading: "Answer", cell: ({ status, detail }) => <TwoLines first={status ?? "None"} second={detail} /> },
          { heading: "When", kind: "number", cell: ({ at }) => formatRecentTime(at) },
          { heading: "Took", kind: "number", cell: ({ milliseconds }) => `${milliseconds} ms` },
        ]}
      />
      <Log label="Body" text={body} />
    </Expander>
  );
}
