import { Globe, Lock } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Schema } from "@/api/types";
import { formatDate } from "@/format";
import { paths } from "@/paths";
import { SiteLink } from "@/ui/SiteLink";

export function SiteCard({
  site: { siteId, name, url, screenshotCommit, isLocked, createdAt },
}: {
  site: Schema["SiteSummary"];
}) {
  const [initial] = name.trim();
  const [unloadable, setUnloadable] = useState<string>();
  return (
    <li className="card relative overflow-hidden hover:border-edge hover:shadow-sm">
      <div
        aria-hidden
        className="grid aspect-16/10 place-items-center overflow-hidden border-b bg-accent-wash text-3xl font-semibold text-accent uppercase"
      >
        {screenshotCommit && screenshotCommit !== unloadable ? (
          <img
            src={`/api/v1/sites/${siteId}/screenshot?v=${screenshotCommit}`}
            alt=""
            loading="lazy"
            onError={() => setUnloadable(screenshotCommit)}
            className="aspect-16/10 w-full object-cover object-top"
          />
        ) : (
          initial
        )}
      </div>
      <div className="px-3 py-2.5">
        <p className="flex items-center justify-between gap-2">
          {/* It stretches over the card, since the card cannot be a link that holds another. */}
          <Link href={paths.site(siteId)} className="truncate text-base font-medium after:absolute after:inset-0">
            {name}
          </Link>
          {isLocked && <Lock aria-label="Locked" className="text-muted" />}
        </p>
        <p className="flex items-center gap-1 text-xs text-muted [&>a]:relative [&>a]:truncate">
          {url ? (
            <>
              <Globe className="size-3" /> <SiteLink url={url} />
            </>
          ) : (
            `Created ${formatDate(createdAt)}`
          )}
        </p>
      </div>
    </li>
  );
}
