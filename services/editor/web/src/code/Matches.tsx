import { useEffect, useState } from "react";
import { useAnswer } from "@/api/queries";
import type { Schema } from "@/api/types";
import { useSite } from "@/site/SiteContext";
import { Loaded } from "@/ui/Loaded";

const TYPING_PAUSE_MS = 250;

/** The lines of the site's files that hold `text`. */
export function Matches({ text, onOpen }: { text: string; onOpen: (match: Schema["Match"]) => void }) {
  const [sought, seek] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => seek(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  const found = useAnswer(
    "search_files",
    { siteId: useSite().siteId, text: sought },
    { enabled: sought !== "", gcTime: 0 },
  );
  return (
    <section aria-label="Matching lines" className="mt-2 border-t pt-1">
      <Loaded query={found}>
        {({ matches, hasMore }) => (
          <>
            {matches.map((match) => (
              <button
                key={`${match.path}:${match.line}`}
                onClick={() => onOpen(match)}
                className="block w-full rounded px-1.5 py-1 text-left text-xs hover:bg-wash"
              >
                <span className="block truncate text-muted">
                  {match.path}:{match.line}
                </span>
                <code className="block truncate">{match.text}</code>
              </button>
            ))}
            {matches.length === 0 && <p className="p-2 text-muted">No line holds that.</p>}
            {hasMore && <p className="p-2 text-muted">There are more. Type more to narrow them down.</p>}
          </>
        )}
      </Loaded>
    </section>
  );
}
