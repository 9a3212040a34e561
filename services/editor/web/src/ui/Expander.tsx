import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";

interface Props {
  title: string;
  detail: ReactNode;
  /** Badges and buttons at the end of the row. */
  aside?: ReactNode;
  /** Holds until somebody opens or closes the row. */
  isOpenByDefault?: boolean;
  /** Drawn only while the row is open. */
  children: ReactNode;
}

/** An item of a list, which opens to show more. */
export function Expander({ title, detail, aside, isOpenByDefault = false, children }: Props) {
  const [chosen, choose] = useState<boolean>();
  const isOpen = chosen ?? isOpenByDefault;
  return (
    <li>
      <div className="flex items-center gap-2 pr-3">
        <button
          aria-expanded={isOpen}
          onClick={() => choose(!isOpen)}
          className="flex min-w-0 flex-1 items-center gap-2 py-2 pl-3 text-left"
        >
          <ChevronRight className={clsx("text-muted", isOpen && "rotate-90")} />
          <span className="min-w-0">
            <span className="block truncate font-medium">{title}</span>
            <span className="block truncate text-xs text-muted">{detail}</span>
          </span>
        </button>
        {aside}
      </div>
      {isOpen && <div className="space-y-2 px-3 pb-3">{children}</div>}
    </li>
  );
}
