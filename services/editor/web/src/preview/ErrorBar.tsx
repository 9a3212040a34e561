import { CircleAlert, X } from "lucide-react";
import { FixButton } from "@/chat/FixButton";
import { Button } from "@/ui/Button";
import { usePageState } from "./pageState";

export function ErrorBar() {
  const errors = usePageState((state) => state.errors);
  const [first] = errors;
  if (!first) return null;
  return (
    <div
      role="alert"
      className="flex shrink-0 items-center gap-2 border-t bg-danger-wash py-1.5 pr-1.5 pl-3 text-danger"
    >
      <CircleAlert />
      <p title={first.message} className="flex-1 truncate">
        {first.message.split("\n", 1)}
      </p>
      {errors.length > 1 && <span className="shrink-0 text-xs">+{errors.length - 1} more</span>}
      <FixButton request="Fix what goes wrong on this page." errors={errors} />
      <Button look="quiet" small icon={X} label="Dismiss" onClick={() => usePageState.setState({ errors: [] })} />
    </div>
  );
}
