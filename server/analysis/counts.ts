import { sum } from "d3-array";
import type { StateDigest } from "@/server/study/digest";
import type { Outcome } from "./resolve-outcome";

export function isMixed(state: StateDigest, outcome: Outcome): boolean {
  const ends = (value: boolean) => state.branches.some((branch) => outcome.of(branch) === value);
  return ends(true) && ends(false);
}

/** Counts include unknown branches' cuts and unknown continuations, and leave out exploratory cuts. */
export function countStudy(states: StateDigest[], outcome: Outcome) {
  const counts = { states: states.length, mixedStates: 0, branches: 0, unknownBranches: 0, cuts: 0, continuations: 0 };
  for (const state of states) {
    if (isMixed(state, outcome)) counts.mixedStates += 1;
    for (const branch of state.branches) {
      counts.branches += 1;
      if (outcome.of(branch) === null) counts.unknownBranches += 1;
      for (const cuts of branch.cuts ?? []) {
        if (cuts.series === "exploratory") continue;
        counts.cuts += cuts.f.length;
        counts.continuations += sum(cuts.kept) + sum(outcome.tally(branch, cuts)?.counted ?? []);
      }
    }
  }
  return counts;
}

export type StudyCounts = ReturnType<typeof countStudy>;
