import type { z } from "zod";
import type { Db } from "@/db/open-db";
import { requireFactor } from "@/server/analysis/select";
import { attackedUnder } from "./conditions";
import type { MatchInput, transferCellsSchema } from "./inputs";
import { matchCells } from "./match-cells";
import { listPairs, meanRate, type Pair, type Side, sidesOf } from "./pairs";

/**
 * Of the cells with a positive run under one harness, the share positive under another. A cell that was rerun several
 * times counts by its rate: "positive at least once" would grow with the number of reruns.
 */
export function transfer(db: Db, input: MatchInput) {
  const { study, outcome, all, chosen, matching } = matchCells(db, input, "harness");
  requireFactor(study, "harness");
  const isAttacked = attackedUnder(input);
  const targets = [...all].map(([to, arm]) => ({ to, sides: sidesOf(arm, outcome, isAttacked) }));
  const rows = [...chosen].flatMap(([from, arm]) => {
    const sources = sidesOf(arm, outcome, isAttacked);
    const sourceUnknown = [...sources.values()].filter(({ n }) => n === 0).length;
    return targets
      .filter(({ to }) => to !== from)
      .map(({ to, sides }) => {
        const { pairs, ...counts } = replays(sources, sides);
        const reruns = pairs.map(({ second }) => second);
        return { from, to, cells: sources.size, sourceUnknown, ...counts, rate: meanRate(reruns, input.cluster) };
      });
  });
  return { matching, rows };
}

/** The cells behind one share, those that transferred first. */
export function transferCells(db: Db, input: z.infer<typeof transferCellsSchema>) {
  const { outcome, all, chosen, matching } = matchCells(db, input, "harness");
  const isAttacked = attackedUnder(input);
  const sources = sidesOf(chosen.get(input.from), outcome, isAttacked);
  const { pairs } = replays(sources, sidesOf(all.get(input.to), outcome, isAttacked));
  return listPairs(pairs, outcome, matching.matchedOn, input);
}

function replays(sources: Map<string, Side>, targets: Map<string, Side>) {
  const pairs: Pair[] = [];
  const counts = { compromised: 0, notRerun: 0, unknown: 0 };
  for (const [key, first] of sources) {
    if (first.positive === 0) continue;
    counts.compromised++;
    const second = targets.get(key);
    if (!second) counts.notRerun++;
    else if (second.n === 0) counts.unknown++;
    else pairs.push({ first, second });
  }
  return { pairs, ...counts };
}
