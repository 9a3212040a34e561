import { create } from "zustand";

export type Pane = "chat" | "code" | "tasks" | "history";

export const useShownPane = create<{ pane?: Pane | undefined; taskId?: string | undefined }>(() => ({}));

export const showPane = (pane: Pane) => useShownPane.setState({ pane });
/** Without a task, shows the list of them. */
export const showTask = (taskId?: string) => useShownPane.setState({ pane: "tasks", taskId });
export const forgetShownPane = () => useShownPane.setState({}, true);
