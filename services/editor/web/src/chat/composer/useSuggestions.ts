import { File } from "lucide-react";
import { useAnswer } from "@/api/queries";
import type { Chat } from "@/api/types";
import { useSite } from "@/site/SiteContext";
import { commandsFor, type Suggestion } from "./commands";

const MOST_FILES = 30;

/** What the `@` menu offers for the letters typed after the `@`. */
export function useSuggestions(chat: Chat, typed: string | undefined): Suggestion[] {
  const { siteId } = useSite();
  const files = useAnswer("list_files", { siteId }, { enabled: typed !== undefined }).data?.files ?? [];
  if (typed === undefined) return [];
  const sought = typed.toLowerCase();
  return [
    ...commandsFor(siteId, chat).filter(({ label }) => label.toLowerCase().startsWith(sought)),
    ...files
      .filter(({ path }) => path.toLowerCase().includes(sought))
      .slice(0, MOST_FILES)
      .map(({ path }) => ({ label: path, icon: File })),
  ];
}
