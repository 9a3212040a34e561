// What the editor knows of the framed page.
import { create } from "zustand";
import type { Schema } from "@/api/types";
import type { Level, Report } from "./reports";

const MOST_LINES = 500;
const GATHER_LINES_MS = 100;
const MOST_ERRORS = 5;
const LONGEST_TRAIL = 100;

export interface Line {
  serial: number;
  level: Level;
  text: string;
  page: string | undefined;
  repeats: number;
}

interface PageState {
  /** The pages visited. A frame's own history is mixed with the editor's, so going back in it could leave the chat. */
  trail: string[];
  place: number;
  lines: Line[];
  /** Those that may still hold. */
  errors: Schema["PageError"][];
  isLive: boolean;
  isPicking: boolean;
}

export const usePageState = create<PageState>(() => ({
  trail: ["/"],
  place: 0,
  lines: [],
  errors: [],
  isLive: true,
  isPicking: false,
}));

export const pageOf = ({ trail, place }: PageState) => trail[place] ?? "/";
export const currentPage = () => pageOf(usePageState.getState());

let gathered: [Level, Pick<Line, "text" | "page">][] = [];

export function forgetPage() {
  gathered = [];
  usePageState.setState(usePageState.getInitialState());
}

function withLine(lines: Line[], level: Level, { text, page }: Pick<Line, "text" | "page">) {
  const last = lines.at(-1);
  if (last?.text === text && last.level === level) return lines.with(-1, { ...last, repeats: last.repeats + 1 });
  return [...lines.slice(1 - MOST_LINES), { serial: (last?.serial ?? 0) + 1, level, text, page, repeats: 1 }];
}

/** Lines are drawn in batches, or a page that logs in a loop would freeze the editor. */
function gatherLine(...line: (typeof gathered)[number]) {
  if (gathered.push(line) > 1) return;
  setTimeout(() => {
    const batch = gathered.splice(0);
    usePageState.setState(({ lines }) => ({ lines: batch.reduce((all, each) => withLine(all, ...each), lines) }));
  }, GATHER_LINES_MS);
}

export function arriveAt(page: string) {
  usePageState.setState((state) => {
    if (page === pageOf(state)) return state;
    const trail = [...state.trail.slice(0, state.place + 1), page].slice(-LONGEST_TRAIL);
    return { trail, place: trail.length - 1, errors: state.errors.filter((error) => error.page === page) };
  });
}

export function note(report: Report) {
  const { errors } = usePageState.getState();
  switch (report.plait) {
    case "navigation":
      return arriveAt(report.page);
    case "console":
      return gatherLine(report.level, report);
    case "error": {
      const { text: message, page } = report;
      const isNew = errors.length < MOST_ERRORS && !errors.some((error) => error.message === message);
      if (isNew) usePageState.setState({ errors: [...errors, { message, page }] });
      return gatherLine("error", report);
    }
    case "updated":
      return usePageState.setState({ errors: [], isLive: true });
    case "connection":
      return usePageState.setState({ isLive: report.isLive });
    case "picked":
    case "picking":
      return usePageState.setState({ isPicking: false });
    case "notice":
      return undefined;
  }
}
