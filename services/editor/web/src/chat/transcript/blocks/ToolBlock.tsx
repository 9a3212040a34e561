import {
  CircleX,
  FilePen,
  FilePlus,
  FileText,
  FileX,
  FolderOpen,
  Package,
  Search,
  Terminal,
  Wrench,
} from "lucide-react";
import type { BlockOf } from "@/api/types";
import { Step } from "./Step";

const icons = new Map([
  ["read_file", FileText],
  ["write_file", FilePlus],
  ["edit_file", FilePen],
  ["delete_file", FileX],
  ["list_files", FolderOpen],
  ["search", Search],
  ["bash", Terminal],
  ["add_package", Package],
  ["remove_package", Package],
]);

export function ToolBlock({ name, summary, output, failed }: BlockOf<"tool">) {
  return (
    <Step icon={failed ? CircleX : (icons.get(name) ?? Wrench)} summary={summary} hasFailed={failed}>
      {output && output !== summary && <samp>{output}</samp>}
    </Step>
  );
}
