import { LoaderCircle } from "lucide-react";

export function Spinner({ label }: { label?: string }) {
  return <LoaderCircle className="size-3.5 motion-safe:animate-spin" {...(label && { "aria-label": label })} />;
}
