import { create } from "zustand";
import { isPhone } from "@/ui/useIsPhone";

export type Pane = "chat" | "preview" | "code" | "tasks" | "history" | "publish";

export const MESSAGE_BOX_ID = "message-box";

export const useShownPane = create<{ pane?: Pane | undefined; taskId?: string | undefined }>(() => ({}));

export const showPane = (pane: Pane) => useShownPane.setState({ pane });
/** On a desktop the chat is always in sight, so its box takes the focus instead. */
export const showChat = () => (isPhone() ? showPane("chat") : document.getElementById(MESSAGE_BOX_ID)?.focus());
/** Without a task, shows the list of them. */
export const showTask = (taskId?: string) => useShownPane.setState({ pane: "tasks", taskId });
export const forgetShownPane = () => useShownPane.setState({}, true);
