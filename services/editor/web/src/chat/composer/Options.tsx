import { ChevronDown, Hammer, Hourglass, ListChecks } from "lucide-react";
import type { Chat, Schema } from "@/api/types";
import { formatAmount, formatCredits } from "@/format";
import { useSite } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { showDialog } from "@/ui/Dialog";
import { Menu, MenuItem, MenuLabel } from "@/ui/Menu";
import { whyNot } from "../refusals";
import { SpendingCapDialog } from "../SpendingCapDialog";
import type { Awaited } from "./choices";

type Mode = Schema["Mode"];

const modes = {
  build: { name: "Build", icon: Hammer, hint: "The agent changes the site." },
  plan: { name: "Plan", icon: ListChecks, hint: "The agent looks and proposes, but changes nothing." },
} satisfies Record<Mode, unknown>;

export function ModeMenu({ mode, onChange }: { mode: Mode; onChange: (mode: Mode) => void }) {
  const trigger = (
    <Button look="quiet" small icon={modes[mode].icon} aria-label={`Mode: ${modes[mode].name}`}>
      {modes[mode].name} <ChevronDown />
    </Button>
  );
  return (
    <Menu trigger={trigger} align="start">
      {(Object.keys(modes) as Mode[]).map((each) => (
        <MenuItem key={each} icon={modes[each].icon} isCurrent={each === mode} onSelect={() => onChange(each)}>
          {modes[each].name}
          <p className="text-xs text-muted">{modes[each].hint}</p>
        </MenuItem>
      ))}
    </Menu>
  );
}

interface WaitProps {
  others: Chat[];
  awaited: Awaited | undefined;
  onChange: (awaited: Awaited | undefined) => void;
}

export function WaitMenu({ others, awaited, onChange }: WaitProps) {
  const running = others.flatMap(({ runningJobId: jobId, title }) => (jobId ? [{ jobId, title }] : []));
  if (running.length === 0 && !awaited) return null;
  const trigger = (
    <Button look="quiet" small icon={Hourglass} className={awaited && "min-w-0 shrink!"}>
      <span className={awaited ? "truncate" : "@max-[30rem]:sr-only"}>
        {awaited ? `After ${awaited.title}` : "Wait for…"}
      </span>
    </Button>
  );
  return (
    <Menu trigger={trigger} align="start">
      <MenuLabel>Start this message</MenuLabel>
      <MenuItem isCurrent={!awaited} onSelect={() => onChange(undefined)}>
        As soon as it can
      </MenuItem>
      {running.map((turn) => (
        <MenuItem key={turn.jobId} isCurrent={turn.jobId === awaited?.jobId} onSelect={() => onChange(turn)}>
          After {turn.title} has merged
        </MenuItem>
      ))}
    </Menu>
  );
}

export function Spending({ chat }: { chat: Chat }) {
  const { siteId } = useSite();
  if (chat.spendingCap == null) return null;
  return (
    <Button
      look="quiet"
      small
      disabledBecause={whyNot(chat, "set_spending_cap")}
      onClick={() => showDialog(<SpendingCapDialog {...{ siteId, chat }} />)}
    >
      {formatAmount(chat.spent)} of {formatCredits(chat.spendingCap)}
    </Button>
  );
}
