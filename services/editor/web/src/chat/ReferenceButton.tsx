import { AtSign } from "lucide-react";
import type { Schema } from "@/api/types";
import { Button } from "@/ui/Button";
import { useHandOff } from "./useHandOff";

/** Puts a file, by its path, or an error into the next message. */
export function ReferenceButton({ to }: { to: string | Schema["PageError"] }) {
  const { referTo, referToFile, disabledBecause } = useHandOff();
  const refer = () => (typeof to === "string" ? referToFile(to) : referTo({ errors: [to] }));
  return (
    <Button
      look="quiet"
      small
      icon={AtSign}
      label="Reference in chat"
      disabledBecause={disabledBecause}
      onClick={refer}
    />
  );
}
