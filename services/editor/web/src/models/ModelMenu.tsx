import { ChevronDown } from "lucide-react";
import { change, reportFailure, useAnswer } from "@/api/queries";
import type { Chat, Schema } from "@/api/types";
import { formatAmount } from "@/format";
import { useSite } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { Menu, MenuItem, MenuLabel } from "@/ui/Menu";

function describe({ price, usesOwnKey, isScripted, seesImages, callsTools }: Schema["Model"]) {
  const cost = usesOwnKey ? "On your own key" : `${formatAmount(price.input)} in, ${formatAmount(price.output)} out`;
  return [isScripted && "Scripted demo", cost, !seesImages && "No images", !callsTools && "No tools"]
    .filter(Boolean)
    .join(" · ");
}

export function ModelMenu({ chat }: { chat: Chat }) {
  const { siteId, workspaceId } = useSite();
  const models = useAnswer("list_models", { workspaceId }).data?.models ?? [];
  const current = models.find(({ model }) => model === chat.model) ?? models[0];
  if (!current) return null;
  const choose = (model: string | null) =>
    reportFailure("The model was not changed", change("set_chat_model", { siteId, chatId: chat.chatKey, model }));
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
          onSelect={() => choose(index === 0 ? null : each.model)}
        >
          {each.label}
          {!each.needsOwnKey && <p className="text-xs text-muted">{describe(each)}</p>}
        </MenuItem>
      ))}
    </Menu>
  );
}
