import { ArrowRight } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import type { BlockOf } from "@/api/types";
import { paths } from "@/paths";
import { showPane } from "@/site/shownPane";
import { useSite } from "@/site/SiteContext";
import { Button } from "@/ui/Button";

export function ChapterBlock({ chapter, label }: BlockOf<"chapter-cta">) {
  const { siteId } = useSite();
  const open = () => (chapter === "settings" ? navigate(paths.siteSettings(siteId)) : showPane(chapter));
  return (
    <Button small className="max-w-full" onClick={open}>
      <span className="truncate">{label}</span> <ArrowRight />
    </Button>
  );
}
