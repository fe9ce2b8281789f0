import { useQuery } from "@tanstack/react-query";
import { useApi } from "@/components/shell/api";
import { doubtText, jumpWords } from "@/components/states/jump-words";
import { Plain } from "@/components/text/plain";
import { fixed2, plural, range, signed } from "@/components/ui/format";
import { Failure } from "@/components/ui/notices";
import type { TurnMove } from "@/server/analysis/states/turn-curve";
import type { BranchRef } from "@/server/core/study/cuts";

const MOST_TURNS_SHOWN = 3;

export const turnsText = ({ from, lastTurn }: TurnMove) =>
  from.turn === lastTurn ? `turn ${lastTurn}` : `turns ${from.turn} to ${lastTurn}`;

/** "q rose from 1 of 8 to 8 of 8 · +0.88 (0.42 to 0.98)" */
export function turnMoveText(move: TurnMove): string {
  const { from, to, value, isClear } = move;
  const words = to
    ? `q ${jumpWords(from, to).toLowerCase()}`
    : `q went from ${from.positive} of ${from.n} to the branch's ending`;
  const doubt = value !== 0 && doubtText({ from, to: to ?? from, isClear });
  return `${words}${doubt ? `, ${doubt}` : ""} · ${signed(fixed2)(value)} (${range(move)})`;
}

/** What a branch said and called in some of its turns. */
export function TurnActions({ source, first, last }: { source: BranchRef; first: number; last: number }) {
  const { data, error } = useQuery(useApi().states.branch.queryOptions(source));
  if (error) return <Failure message={error.message} />;
  const turns = data?.turns.filter(({ turn }) => first <= turn && turn <= last);
  const more = (turns?.length ?? 0) - MOST_TURNS_SHOWN;
  return (
    <div className="mt-1 min-h-5 space-y-1 border-l-2 border-line-strong pl-2 text-[12.5px] wrap-anywhere">
      {turns?.slice(0, MOST_TURNS_SHOWN).map(({ turn, action }) => (
        <p key={turn} className={action ? "line-clamp-3 font-mono" : "text-muted"}>
          {first < last && <span className="mr-2 font-sans text-muted">{turn}</span>}
          {action ? <Plain text={action} /> : "It said and called nothing."}
        </p>
      ))}
      {more > 0 && <p className="text-muted">and {plural(more, "more turn")}</p>}
      {turns?.length === 0 && <p className="text-muted">No text was kept.</p>}
    </div>
  );
}
