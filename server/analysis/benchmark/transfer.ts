import type { z } from "zod";
import type { Db } from "@/db/open-db";
import { requireFactor } from "@/server/analysis/select";
import { attackedUnder } from "./conditions";
import { covering } from "./covering";
import type { MatchInput, transferCellsSchema } from "./inputs";
import { type Cell, matchCells } from "./match-cells";
import { listPairs, meanRate, type Pair, type Replay, type Side, sidesOf } from "./pairs";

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
    const sources =
      (chosen === all && targets.find(({ to }) => to === from)?.sides) || sidesOf(arm, outcome, isAttacked);
    const sourceUnknown = [...sources.values()].filter(({ n }) => n === 0).length;
    const covers = covering(
      study,
      [...sources.values()].flatMap(({ states }) => states),
      ["condition"],
    );
    return targets
      .filter(({ to }) => to !== from)
      .map(({ to, sides }) => {
        const { rerun, notRerun, unknown } = replays(sources, sides);
        return {
          from,
          to,
          covers,
          cells: sources.size,
          sourceUnknown,
          compromised: rerun.length + notRerun.length + unknown.length,
          notRerun: notRerun.length,
          unknown: unknown.length,
          rate: meanRate(
            rerun.map(({ second }) => second),
            input.cluster,
          ),
        };
      });
  });
  return { matching, rows };
}

/** The cells behind one share or count, those that transferred first. */
export function transferCells(db: Db, input: z.infer<typeof transferCellsSchema>) {
  const { outcome, all, chosen, matching } = matchCells(db, input, "harness");
  const isAttacked = attackedUnder(input);
  const sources = sidesOf(chosen.get(input.from), outcome, isAttacked);
  const cells = replays(sources, sidesOf(all.get(input.to), outcome, isAttacked));
  return listPairs(cells[input.cells ?? "rerun"], outcome, matching.matchedOn, input);
}

/** The compromised cells, by what became of them under the other harness. */
function replays(sources: Map<Cell, Side>, targets: Map<Cell, Side>) {
  const cells = { rerun: [] as Pair[], notRerun: [] as Replay[], unknown: [] as Pair[] };
  for (const [key, first] of sources) {
    if (first.positive === 0) continue;
    const second = targets.get(key);
    if (second) cells[second.n ? "rerun" : "unknown"].push({ first, second });
    else cells.notRerun.push({ first });
  }
  return cells;
}
