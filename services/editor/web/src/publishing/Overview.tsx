import { usePages } from "@/api/queries";
import { useSite } from "@/site/SiteContext";
import { Loaded } from "@/ui/Loaded";
import { Section } from "@/ui/Section";
import { ShowOlder } from "@/ui/Table";
import { Release } from "./Release";
import { Status } from "./Status";

export function Overview() {
  const list = usePages("list_publishes", { siteId: useSite().siteId }, (page) =>
    page.hasMore ? page.publishes.at(-1)?.number : undefined,
  );
  return (
    <Loaded query={list}>
      {({ pages }) => {
        const publishes = pages.flatMap((page) => page.publishes);
        return (
          <>
            {pages[0] && <Status list={pages[0]} />}
            {publishes.length > 0 && (
              <Section title="Releases" description="To roll back, put an earlier one online. That takes no build.">
                <ol aria-label="Releases" className="card divide-y">
                  {publishes.map((publish, index) => (
                    <Release key={publish.publishId} publish={publish} isLatest={index === 0} />
                  ))}
                </ol>
                <ShowOlder query={list} />
              </Section>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
