import { usePages } from "@/api/queries";
import type { Workspace } from "@/api/types";
import { Section } from "@/ui/Section";
import { AuditTable } from "./AuditTable";

export function AuditLog({ workspace: { workspaceId } }: { workspace: Workspace }) {
  const log = usePages("list_audit_log", { workspaceId }, (page) =>
    page.hasOlder ? page.entries.at(-1)?.entryId : undefined,
  );
  return (
    <Section title="Audit log" description="Who changed access, the plan or credits, and who removed what.">
      <AuditTable log={log} />
    </Section>
  );
}
