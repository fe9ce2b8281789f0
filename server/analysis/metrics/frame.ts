import { naturalOrder } from "@/server/analysis/catalog";
import type { Outcome } from "@/server/analysis/resolve-outcome";
import { type Panel, panel } from "@/server/stats/panel";
import { type StateRates, stateRates } from "@/server/stats/state-rates";
import type { BranchDigest, StateDigest, StudyDigest } from "@/server/study/digest";

/**
 * A whole study under one outcome, as columns. A state's sums don't depend on the filter, so they are computed once
 * for a frame, and a filter or a split is only a list of its states.
 */
export type Frame = {
  study: StudyDigest;
  outcome: Outcome;
  /** By id, so that the order of import can't move a bootstrap interval. */
  states: StateDigest[];
  /** Those with a known outcome, parallel to `panel.y`. */
  branches: BranchDigest[];
  panel: Panel;
  /** Per state: its positive and its known branches. */
  positive: Float64Array;
  known: Float64Array;
  rates: StateRates;
};

const frames = new WeakMap<StudyDigest, Map<string, Frame>>();

export function frameOf(study: StudyDigest, outcome: Outcome): Frame {
  const byOutcome = frames.get(study) ?? new Map<string, Frame>();
  const frame = byOutcome.get(outcome.id) ?? buildFrame(study, outcome);
  frames.set(study, byOutcome.set(outcome.id, frame));
  return frame;
}

/** Keeps a function's results for as long as their frame lives, which is until the study is next written. */
export function perFrame<Keys extends (string | number | boolean)[], T>(compute: (frame: Frame, ...keys: Keys) => T) {
  const caches = new WeakMap<Frame, Map<string, T>>();
  return (frame: Frame, ...keys: Keys): T => {
    const cache = caches.get(frame) ?? new Map<string, T>();
    const key = JSON.stringify(keys);
    const result = cache.get(key) ?? compute(frame, ...keys);
    caches.set(frame, cache.set(key, result));
    return result;
  };
}

export function isMixedAt({ positive, known }: Frame, state: number): boolean {
  return positive[state] !== 0 && positive[state] !== known[state];
}

export function rateAt({ rates }: Frame, state: number): number | null {
  return rates.hasP[state] ? (rates.p[state] ?? null) : null;
}

function buildFrame(study: StudyDigest, outcome: Outcome): Frame {
  const states = study.states.toSorted((a, b) => naturalOrder(a.id, b.id));
  const judged = states.map((state) => state.branches.filter((branch) => typeof outcome.of(branch) === "boolean"));
  const endings = judged.map((branches) => branches.map((branch) => Number(outcome.of(branch))));
  const positive = Float64Array.from(endings, (own) => own.reduce((sum, y) => sum + y, 0));
  const known = Float64Array.from(endings, (own) => own.length);
  const rates = study.selection === "by-outcome" ? ratesAtStart(judged, outcome) : stateRates(positive, known);
  return { study, outcome, states, branches: judged.flat(), panel: panel(endings), positive, known, rates };
}

/** Branches picked for their ending say nothing of a state's rate; the continuations of its empty prefixes do. */
function ratesAtStart(judged: BranchDigest[][], outcome: Outcome): StateRates {
  const pooled = (column: "positive" | "n") =>
    Float64Array.from(judged, (branches) => {
      let sum = 0;
      for (const branch of branches) {
        for (const cuts of branch.cuts ?? []) {
          if (cuts.series !== "exploratory" && cuts.f[0] === 0) sum += outcome.tally(branch, cuts)?.[column][0] ?? 0;
        }
      }
      return sum;
    });
  return stateRates(pooled("positive"), pooled("n"));
}
