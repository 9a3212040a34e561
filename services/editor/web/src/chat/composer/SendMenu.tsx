import { useMutation } from "@tanstack/react-query";
import { ChevronUp, Layers, Navigation } from "lucide-react";
import { Button } from "@/ui/Button";
import { Menu, MenuItem } from "@/ui/Menu";
import type { ChatAddress } from "./drafts";
import { startTask } from "./startTask";

interface Props {
  address: ChatAddress;
  text: string;
  disabledBecause: string | undefined;
  /** Absent while no turn runs. */
  onSteer: (() => void) | undefined;
}

export function SendMenu({ address, text, disabledBecause, onSteer }: Props) {
  const task = useMutation({ mutationFn: () => startTask(address, text) });
  return (
    <Menu trigger={<Button look="quiet" icon={ChevronUp} aria-label="Other ways to send" />}>
      {onSteer && (
        <MenuItem icon={Navigation} disabledBecause={disabledBecause} onSelect={onSteer}>
          Steer the running turn
          {!disabledBecause && <p className="text-xs text-muted">The agent reads it at its next step.</p>}
        </MenuItem>
      )}
      <MenuItem
        icon={Layers}
        disabledBecause={task.isPending ? "It is being started." : disabledBecause}
        onSelect={() => task.mutate()}
      >
        Run as a background task
        {!disabledBecause && (
          <p className="text-xs text-muted">
            Another agent gets this text alone. You review its changes before they land.
          </p>
        )}
      </MenuItem>
    </Menu>
  );
}
