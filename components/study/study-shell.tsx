"use client";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef } from "react";
import { useAccess } from "@/components/shell/access";
import { useApi } from "@/components/shell/api";
import { TopBar } from "@/components/shell/top-bar";
import { count } from "@/components/ui/format";
import { Link, useNavigate, usePath } from "@/components/ui/link";
import { Failure, SimulatedBadge } from "@/components/ui/notices";
import { useKey } from "@/components/ui/use-key";
import { useScrollReturn } from "@/components/ui/use-place";
import type { Catalog } from "@/server/analysis/catalog";
import { visible } from "@/server/core/study/visible";
import { refetchAll } from "./refetch-all";
import { ScopeBar } from "./scope-bar";
import { CatalogContext, useQueueInProgress, useScope } from "./use-scope";
import { studyViews, type View } from "./views";

const POLL_MS = 2000;

/** A report gives `views` of its own. */
type Props = { initial: Catalog; views?: View[]; children: ReactNode };

export function StudyShell({ initial, views, children }: Props) {
  const api = useApi();
  const queryClient = useQueryClient();
  const study = { study: initial.name };
  const { data: catalog } = useQuery(api.studies.catalog.queryOptions(study, { initialData: initial }));

  useScrollReturn();

  // Any process may write to the study; when one has, every answer on the page is fetched again.
  const revision = useQuery(api.studies.revision.queryOptions(study, { refetchInterval: POLL_MS, staleTime: 0 }));
  const seen = useRef(catalog.revision);
  useEffect(() => {
    if (revision.data === undefined || revision.data === seen.current) return;
    seen.current = revision.data;
    void refetchAll(queryClient);
  }, [revision.data, queryClient]);

  return (
    <CatalogContext value={catalog}>
      <Header views={views} />
      <main className="mx-auto max-w-[1560px] space-y-4 px-4 pb-8">
        <ScopeBar />
        {revision.error && <Failure message={`This page may be out of date. ${revision.error.message}`} />}
        {children}
      </main>
    </CatalogContext>
  );
}

function Header({ views: given }: { views?: View[] }) {
  const { catalog, href } = useScope();
  const access = useAccess();
  const activity = useQuery(useApi().studies.activity.queryOptions({ study: catalog.name }, { enabled: !given }));
  const views = given ?? studyViews(catalog, access, activity.data);
  const [queue] = useQueueInProgress();
  const navigate = useNavigate();
  const current = usePath().split("/")[3] ?? "";
  const tabs = useRef<HTMLElement>(null);
  useEffect(() => {
    const tab = tabs.current?.querySelector("[aria-current]")?.getBoundingClientRect();
    const bar = tabs.current?.getBoundingClientRect();
    if (tab && bar) tabs.current?.scrollBy({ left: tab.left + tab.width / 2 - bar.left - bar.width / 2 });
  }, [current]);
  useKey("/", () => {
    const search = document.querySelector<HTMLElement>("input[type=search]");
    if (search) search.focus();
    else navigate(`${href("states")}#search`);
  });

  return (
    <TopBar>
      <span aria-hidden="true" className="text-line-strong max-sm:hidden">
        /
      </span>
      <h1 className="max-w-[32ch] min-w-0 truncate font-medium max-sm:flex-1 max-sm:basis-0" title={catalog.name}>
        {visible(catalog.name)}
      </h1>
      {catalog.simulated && <SimulatedBadge />}
      <nav
        ref={tabs}
        aria-label="Views"
        className="flex h-11 max-w-full overflow-x-auto max-md:order-last max-md:w-full md:ml-3"
      >
        {views
          .filter(({ has, path }) => has || path === current)
          .map(({ path, title, within }) => (
            <Link
              key={path}
              href={(path === "review" && queue) || href(path)}
              aria-current={path === current || within?.includes(current) ? "page" : undefined}
              className="flex items-center border-y-2 border-transparent px-2 text-muted -outline-offset-2 hover:text-ink aria-[current]:border-b-ink aria-[current]:font-medium aria-[current]:text-ink xl:px-3"
            >
              {title}
            </Link>
          ))}
      </nav>
      <LiveIndicator />
    </TopBar>
  );
}

/** Shows in the header while a run is going, since every figure may still move. */
function LiveIndicator() {
  const { scope, href } = useScope();
  const options = { refetchInterval: POLL_MS, staleTime: 0 };
  const { data: runs } = useQuery(useApi().runs.live.queryOptions({ study: scope.study }, options));
  if (!runs?.length) return null;
  const phase = runs[0]?.phases.at(-1);
  return (
    <Link
      href={href("runs")}
      title="A run is going, so figures may still change."
      className="inline-flex h-6 shrink-0 items-center gap-1.5 rounded-full bg-sunken px-2 text-xs whitespace-nowrap tabular-nums"
    >
      <span className="size-1.5 rounded-full bg-focus motion-safe:animate-pulse" />
      {runs.length > 1 ? `${runs.length} running` : "Running"}
      {runs.length === 1 && phase && (
        <span className="text-muted max-xl:hidden">{`${count(phase.done)} of ${count(phase.total)}`}</span>
      )}
    </Link>
  );
}
