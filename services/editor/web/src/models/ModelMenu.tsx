import { ChevronDown } from "lucide-react";
import type { Schema } from "@/api/types";
import { formatAmount } from "@/format";
import { Button } from "@/ui/Button";
import { Menu, MenuItem, MenuLabel } from "@/ui/Menu";
import { chosenOf, useModels } from "./models";

function describe({ price, usesOwnKey, isScripted, seesImages, callsTools }: Schema["Model"]) {
  const cost = usesOwnKey ? "On your own key" : `${formatAmount(price.input)} in, ${formatAmount(price.output)} out`;
  return [isScripted && "Scripted demo", cost, !seesImages && "No images", !callsTools && "No tools"]
    .filter(Boolean)
    .join(" · ");
}

interface Props {
  workspaceId: string;
  /** Null stands for the default. */
  model: string | null | undefined;
  onChoose: (model: string | null) => void;
}

export function ModelMenu({ workspaceId, model, onChoose }: Props) {
  const models = useModels(workspaceId);
  const current = chosenOf(models, model);
  if (!current) return null;
  const trigger = (
    <Button look="quiet" small aria-label={`Model: ${current.label}`} className="min-w-0 shrink!">
      <span className="truncate">{current.label}</span> <ChevronDown />
    </Button>
  );
  return (
    <Menu trigger={trigger} align="start">
      <MenuLabel>Prices are credits per million tokens</MenuLabel>
      {models.map((each, index) => (
        <MenuItem
          key={each.model}
          isCurrent={each === current}
          disabledBecause={each.needsOwnKey ? "It needs a provider key in the workspace’s settings." : undefined}
          onSelect={() => onChoose(index === 0 ? null : each.model)}
        >
          {each.label}
          {!each.needsOwnKey && <p className="text-xs text-muted">{describe(each)}</p>}
        </MenuItem>
      ))}
    </Menu>
  );
}
