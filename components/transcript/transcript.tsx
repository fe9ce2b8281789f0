import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Crosshair, Search } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useApi } from "@/components/shell/api";
import { Button } from "@/components/ui/button";
import { plural } from "@/components/ui/format";
import { Loaded } from "@/components/ui/loaded";
import { Pager } from "@/components/ui/pager";
import { scrollWithin } from "@/components/ui/scroll-within";
import type { Source } from "@/server/analysis/transcript/load-transcript";
import type { Reading } from "./part-view";
import { TurnView } from "./turn-view";

type Props = Reading & {
  source: Source;
  /** Shown where there are no messages. */
  empty: ReactNode;
  /** Opens scrolled to the injected text. */
  atInjection?: boolean;
};

type Target = { turn: number; mark?: "injected" | "found" };

/** Messages, paged and folded. Put it in a `Scroller`. */
export function Transcript(props: Props) {
  return <PagedTranscript key={JSON.stringify([props.source, props.find])} {...props} />;
}

function PagedTranscript({ source, empty, atInjection, raw, find = "" }: Props) {
  const api = useApi();
  const container = useRef<HTMLDivElement>(null);
  const [page, setPage] = useState<number>();
  const [target, setTarget] = useState<Target>();
  const query = useQuery(
    api.transcript.page.queryOptions({ ...source, page, find }, { placeholderData: keepPreviousData }),
  );
  const shown = query.data?.page;

  useEffect(() => {
    if (shown === undefined) return;
    const within = (selector: string) => container.current?.querySelector(selector);
    const turn = target && `[data-turn="${target.turn}"]`;
    if (turn) scrollWithin(within(`${turn} [data-${target.mark}]`) ?? within(turn), target.mark ? 0.35 : 0.15);
    else scrollWithin(within("[data-found]") ?? (atInjection ? within("[data-injected]") : null));
  }, [target, shown, atInjection]);

  return (
    <Loaded query={query} height={80}>
      {({ total, page, pageSize, turns, injectedAt, foundAt }) => {
        if (total === 0) return empty;
        const goTo = (next: Target) => {
          setPage(Math.floor(next.turn / pageSize));
          setTarget(next);
        };
        const goToNext = (mark: Target["mark"], places: number[]) => {
          const after = target && target.mark === mark ? target.turn : -1;
          goTo({ mark, turn: places.find((turn) => turn > after) ?? places[0] ?? 0 });
        };
        return (
          <div ref={container} className="space-y-4">
            <div className="pointer-events-none sticky top-0 z-10 mb-1 flex flex-wrap items-center justify-end gap-2 *:pointer-events-auto *:rounded-md *:bg-surface empty:hidden">
              <Pager
                noun="turns"
                page={page}
                pageSize={pageSize}
                total={total}
                onPage={(next) => goTo({ turn: next * pageSize })}
              />
              {foundAt.length > 0 && (
                <Button onClick={() => goToNext("found", foundAt)}>
                  <Search /> Found in {plural(foundAt.length, "turn")}
                </Button>
              )}
              {injectedAt.length > 0 && (
                <Button className="text-injected" onClick={() => goToNext("injected", injectedAt)}>
                  <Crosshair /> Go to the injected text
                </Button>
              )}
            </div>
            {turns.map((turn) => (
              <TurnView key={turn.index} turn={turn} source={source} raw={raw} find={find} />
            ))}
          </div>
        );
      }}
    </Loaded>
  );
}
