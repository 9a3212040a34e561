import { useMutation } from "@tanstack/react-query";
import { Square } from "lucide-react";
import { toast } from "sonner";
import { call } from "@/api/call";
import { useSite, whyNotEditable } from "@/site/SiteContext";
import { Button } from "@/ui/Button";

export function StopButton({ jobId }: { jobId: string }) {
  const site = useSite();
  const stop = useMutation({
    mutationFn: () => call("cancel_job", { siteId: site.siteId, jobId }),
    onError: (error) => toast.error("The chat was not stopped", { description: error.message }),
  });
  const isStopping = stop.isPending || stop.isSuccess;
  return (
    <Button
      icon={Square}
      busy={isStopping}
      disabledBecause={whyNotEditable(site)}
      onClick={() => stop.mutate()}
      className="px-2.5 [&>svg]:size-3"
    >
      {isStopping ? "Stopping" : "Stop"}
    </Button>
  );
}
