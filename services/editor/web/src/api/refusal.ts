import type { Schema } from "./types";

/** Where the server's text speaks to programs, or where only a code arrives. */
const wording: Record<string, string> = {
  chat_read_only: "Your plan includes one chat for each site, so this one is read-only.",
  unauthorized: "You are signed out. Sign in to go on.",
  unreachable: "Plait did not answer. Check your connection, then try again.",
};

export function explain(problem: Schema["Problem"]): string {
  return wording[problem.code] ?? problem.detail.replace(/^`(\w+)`/, "The $1");
}

export class Refusal extends Error {
  readonly status: number;
  readonly code: string;

  constructor(problem: Schema["Problem"]) {
    super(explain(problem));
    this.status = problem.status;
    this.code = problem.code;
  }

  static unreachable() {
    return new Refusal({ status: 503, code: "unreachable", detail: "" });
  }

  /** Anything but a problem document came from a proxy on the way. */
  static async from(response: Response) {
    const isProblem = response.headers.get("content-type")?.startsWith("application/problem+json");
    return isProblem ? new Refusal(await response.json()) : Refusal.unreachable();
  }
}

export const hasCode = (error: unknown, code: string) => error instanceof Refusal && error.code === code;

/** Whether the same request may succeed later. */
export const isPassing = (error: unknown) => !(error instanceof Refusal) || error.status >= 500 || error.status === 429;

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
