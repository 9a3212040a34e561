/** The look of a tab within a pane. */
export const subTab =
  "shrink-0 rounded-md px-2.5 py-1 font-medium text-muted hover:text-ink aria-selected:bg-wash aria-selected:text-ink";
