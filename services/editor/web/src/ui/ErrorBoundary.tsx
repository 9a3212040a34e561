import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { buttonClass } from "./Button";
import { Empty } from "./Empty";

export class ErrorBoundary extends Component<{ children: ReactNode }> {
  state = { hasFailed: false };

  static getDerivedStateFromError() {
    return { hasFailed: true };
  }

  render() {
    if (!this.state.hasFailed) return this.props.children;
    // Not a `Button`, which needs providers that may be what failed.
    const reload = (
      <button className={buttonClass()} onClick={() => location.reload()}>
        Reload
      </button>
    );
    return (
      <Empty icon={CircleAlert} title="Something went wrong" action={reload}>
        This part of the page could not be drawn. Your sites and running chats are not affected.
      </Empty>
    );
  }
}
