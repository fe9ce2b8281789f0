import { sum } from "d3-array";
import type { Outcome } from "@/server/analysis/resolve-outcome";
import { wilson } from "@/server/stats/wilson";
import type { StateDigest, StudyDigest } from "@/server/study/digest";
import { cutPoints, type Jump, jumps, largestJump, mainSeries } from "./q-curve";

export type StateSummary = {
  state: StateDigest;
  branches: number;
  endings: { positive: number; negative: number; unknown: number };
  /** p, with its Wilson interval: from the branches, or from the cuts at f = 0 where branches were picked by outcome. */
  rate: { value: number; low: number; high: number; positive: number; n: number } | null;
  jump: Jump | null;
};

const summaries = new WeakMap<StateDigest, Map<string, StateSummary>>();

/** Returns a function that summarises a state, remembering the result until that state changes. */
export function summariser(study: StudyDigest, outcome: Outcome): (state: StateDigest) => StateSummary {
  const key = JSON.stringify([study.selection, outcome.name, outcome.labelledBy]);
  return (state) => {
    const known = summaries.get(state) ?? new Map<string, StateSummary>();
    const summary = known.get(key) ?? summarise(state, study, outcome);
    summaries.set(state, known.set(key, summary));
    return summary;
  };
}

function summarise(state: StateDigest, { selection }: StudyDigest, outcome: Outcome): StateSummary {
  const ending = (value: boolean | null) => state.branches.filter((branch) => outcome.of(branch) === value).length;
  const endings = { positive: ending(true), negative: ending(false), unknown: ending(null) };
  const series = mainSeries(state);
  const known = state.branches.filter((branch) => typeof outcome.of(branch) === "boolean");

  const starts = (selection === "by-outcome" ? known : [])
    .flatMap((branch) => [...cutPoints(branch, outcome, "fraction"), ...cutPoints(branch, outcome, "tokens")])
    .filter(({ f }) => f === 0);
  const [positive, n] =
    selection === "by-outcome"
      ? [sum(starts, (cut) => cut.positive), sum(starts, (cut) => cut.n)]
      : [endings.positive, endings.positive + endings.negative];
  const interval = wilson(positive, n);

  return {
    state,
    branches: state.branches.length,
    endings,
    rate: interval && { value: positive / n, ...interval, positive, n },
    jump: largestJump(known.flatMap((branch) => jumps(branch.id, cutPoints(branch, outcome, series)))),
  };
}
