import { createContext } from "react";
import type { Chat, Schema } from "@/api/types";

export interface Answerable {
  jobId: string;
  /** Present while this turn is its chat's last, which alone can be answered. */
  chat: Chat | undefined;
  isRunning: boolean;
  answer: Schema["Answer"] | undefined;
}

export const TurnContext = createContext<Answerable>({
  jobId: "",
  chat: undefined,
  isRunning: false,
  answer: undefined,
});
