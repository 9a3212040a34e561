import { useId, useState, type ComponentProps, type KeyboardEvent, type RefObject } from "react";
import { flushSync } from "react-dom";
import type { Chat } from "@/api/types";
import { MESSAGE_BOX_ID } from "@/site/shownPane";
import { AtMenu } from "./AtMenu";
import type { Suggestion } from "./commands";
import { useSuggestions } from "./useSuggestions";

export const hasKeyboard = matchMedia("(pointer: fine)").matches;

interface Props extends Pick<ComponentProps<"textarea">, "disabled" | "placeholder" | "onPaste"> {
  box: RefObject<HTMLTextAreaElement | null>;
  chat: Chat;
  text: string;
  onText: (text: string) => void;
  onMention: (path: string) => void;
  onEnter: () => void;
}

/** The text box with its `@` menu. */
export function MessageBox({ box, chat, text, onText, onMention, onEnter, ...textarea }: Props) {
  const menuId = useId();
  // Null while the menu is dismissed.
  const [caret, setCaret] = useState<number | null>(null);
  const [place, setPlace] = useState(0);
  const typed = caret === null ? undefined : /(?:^|\s)@(\S*)$/.exec(text.slice(0, caret))?.[1];
  const suggestions = useSuggestions(chat, typed);
  const active = suggestions[place];

  const pick = ({ label, run }: Suggestion) => {
    if (caret === null || typed === undefined) return;
    const start = text.slice(0, caret - typed.length - 1) + (run ? "" : `@${label} `);
    flushSync(() => {
      onText(start + text.slice(caret));
      setCaret(null);
    });
    box.current?.setSelectionRange(start.length, start.length);
    if (run) run();
    else onMention(label);
  };
  const actionOf = ({ key, shiftKey }: KeyboardEvent) => {
    if (shiftKey) return undefined;
    if (!active) return key === "Enter" && hasKeyboard ? onEnter : undefined;
    if (key === "Enter" || key === "Tab") return () => pick(active);
    if (key === "Escape") return () => setCaret(null);
    const move = { ArrowDown: 1, ArrowUp: suggestions.length - 1 }[key];
    return move === undefined ? undefined : () => setPlace((place + move) % suggestions.length);
  };

  return (
    <>
      {active && <AtMenu id={menuId} suggestions={suggestions} active={active} onPick={pick} />}
      <textarea
        {...textarea}
        ref={box}
        id={MESSAGE_BOX_ID}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={active && menuId}
        aria-activedescendant={active && `${menuId}-${place}`}
        rows={2}
        value={text}
        onChange={({ target }) => {
          onText(target.value);
          setCaret(target.selectionStart);
          setPlace(0);
        }}
        onSelect={({ currentTarget }) => setCaret((was) => (was === currentTarget.selectionStart ? was : null))}
        onBlur={() => setCaret(null)}
        onKeyDown={(event) => {
          const action = event.nativeEvent.isComposing ? undefined : actionOf(event);
          if (!action) return;
          event.preventDefault();
          action();
        }}
        className="block field-sizing-content max-h-48 min-h-14 w-full resize-none px-3 pt-2.5 text-base outline-none"
      />
    </>
  );
}
