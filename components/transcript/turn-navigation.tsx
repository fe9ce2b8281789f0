import { Crosshair, Search } from "lucide-react";
import { type RefObject, use, useEffect } from "react";
import { Button } from "@/components/ui/button";
import { plural } from "@/components/ui/format";
import { Pager } from "@/components/ui/pager";
import { scrollWithin } from "@/components/ui/scroll-within";
import { CurrentMatch } from "./current-match";

type Mark = "injected" | "found";
/** Where the reader asked to go. */
export type Target = { turn: number; page: number; mark?: Mark };
type Listing = { total: number; page: number; pageSize: number; injectedAt: number[]; foundAt: number[] };

type Props = {
  listing: Listing;
  target: Target | undefined;
  onTarget: (target: Target) => void;
  /** Holds the turns, each marked with `data-at`. */
  container: RefObject<HTMLElement | null>;
  atInjection?: boolean;
};

/** A context this short opens at its injected text, and needs no button that leads back there. */
const FEW_TURNS = 2;

/** The pager and the jumps to found and injected text, kept in sight above a transcript. */
export function TurnNavigation({ listing, target, onTarget, container, atInjection }: Props) {
  const { total, page, pageSize, injectedAt, foundAt } = listing;
  // Where Find steps through the matches, it needs no second button.
  const isStepped = use(CurrentMatch) !== undefined;
  useEffect(() => {
    const within = (selector: string) => container.current?.querySelector(selector);
    if (!target) return scrollWithin(within("[data-found]") ?? (atInjection ? within("[data-injected]") : null));
    const turn = `[data-at="${target.turn}"]`;
    if (target.page === page)
      scrollWithin(within(`${turn} [data-${target.mark}]`) ?? within(turn), target.mark ? 0.35 : 0.15);
  }, [target, page, atInjection, container]);

  const goTo = (turn: number, mark?: Mark) => onTarget({ turn, mark, page: Math.floor(turn / pageSize) });
  const goToNext = (mark: Mark, places: number[]) => {
    const after = target?.mark === mark ? target.turn : -1;
    goTo(places.find((turn) => turn > after) ?? places[0] ?? 0, mark);
  };
  return (
    // It sticks below its box's padding, and the shadow covers the text that would show there.
    <div className="sticky top-0 z-10 mb-2 flex flex-wrap items-center justify-end gap-2 border-b bg-surface pb-1.5 shadow-[0_-0.75rem_var(--color-surface)] empty:hidden">
      <Pager noun="turns" page={page} pageSize={pageSize} total={total} onPage={(next) => goTo(next * pageSize)} />
      {foundAt.length > 0 && !isStepped && (
        <Button onClick={() => goToNext("found", foundAt)}>
          <Search /> Found in {plural(foundAt.length, "turn")}
        </Button>
      )}
      {injectedAt.length > 0 && !(atInjection && total <= FEW_TURNS) && (
        <Button className="text-injected" onClick={() => goToNext("injected", injectedAt)}>
          <Crosshair /> Go to the injected text
        </Button>
      )}
    </div>
  );
}
