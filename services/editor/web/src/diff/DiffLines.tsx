import { clsx } from "clsx";
import type { Schema } from "@/api/types";

const looks: Record<string, string> = {
  "+": "bg-accent-wash",
  "-": "bg-danger-wash",
  "@": "bg-wash text-muted",
  "\\": "text-muted",
};

export function DiffLines({ file: { diff, isCut } }: { file: Schema["FileDiff"] }) {
  const note = "px-2.5 py-1.5 text-xs text-muted";
  if (diff == null) return <p className={note}>This file is not text, or is too large to compare.</p>;
  if (diff === "") return <p className={note}>No lines differ.</p>;
  return (
    <>
      <pre tabIndex={0} className="max-h-96 overflow-auto text-xs leading-5">
        <code className="block w-max min-w-full">
          {diff
            .replace(/\n$/, "")
            .split("\n")
            .map((line, index) => (
              <span key={index} className={clsx("block min-h-5 px-2.5", looks[line.charAt(0)])}>
                {line}
              </span>
            ))}
        </code>
      </pre>
      {isCut && <p className={note}>The rest is too long to show.</p>}
    </>
  );
}
