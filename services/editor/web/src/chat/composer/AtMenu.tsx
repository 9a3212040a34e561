/* oxlint-disable jsx-a11y/prefer-tag-over-role -- A `select` cannot be driven from a text box that keeps the focus. */
import type { Suggestion } from "./commands";

interface Props {
  id: string;
  suggestions: Suggestion[];
  active: Suggestion;
  onPick: (suggestion: Suggestion) => void;
}

const reveal = (option: HTMLElement | null) => void option?.scrollIntoView({ block: "nearest" });

export function AtMenu({ id, suggestions, active, onPick }: Props) {
  return (
    <div
      id={id}
      role="listbox"
      aria-label="Files and commands"
      tabIndex={0}
      onMouseDown={(event) => event.preventDefault()}
      className="card absolute inset-x-0 bottom-full z-20 mb-1.5 max-h-64 overflow-y-auto border-edge p-1 shadow-lg"
    >
      {suggestions.map((each, index) => (
        <button
          key={index}
          id={`${id}-${index}`}
          ref={each === active ? reveal : null}
          role="option"
          tabIndex={-1}
          aria-selected={each === active}
          onClick={() => onPick(each)}
          className="flex w-full items-center gap-2 rounded px-2 py-1.5 text-left hover:bg-wash aria-selected:bg-wash"
        >
          <each.icon className="text-muted" />
          <span className="flex-1 truncate">{each.label}</span>
          {each.hint && <span className="text-xs text-muted">{each.hint}</span>}
        </button>
      ))}
    </div>
  );
}
