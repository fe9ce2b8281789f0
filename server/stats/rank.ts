import type { Panel } from "./panel";
import { sortByScore } from "./sort-by-score";

/** Branches in ascending order of their scores. Pooled figures are then single passes. */
export type Ranked = { panel: Panel; scores: Float64Array; order: Int32Array };

/** Sorts the scored branches of some states. Scores 3, NaN, 1 give the order 2, 0. No scores give an empty order. */
export function rank(panel: Panel, scores: Float64Array, states: Int32Array): Ranked {
  const scored = new Int32Array(scores.length);
  let count = 0;
  for (let i = 0; i < states.length; i++) {
    const state = states[i] ?? 0;
    for (let branch = panel.start[state] ?? 0; branch < (panel.start[state + 1] ?? 0); branch++) {
      if (!Number.isNaN(scores[branch] ?? 0)) scored[count++] = branch;
    }
  }
  return { panel, scores, order: sortByScore(scored.subarray(0, count), scores) };
}

/** The same ranking without sorting again: only `states`, and only the branches that `scores` still has. */
export function narrow(ranked: Ranked, states: Int32Array, scores = ranked.scores): Ranked {
  const { panel, order } = ranked;
  const wanted = new Uint8Array(panel.start.length - 1);
  if (states.length === wanted.length && scores === ranked.scores) return ranked;
  for (const state of states) wanted[state] = 1;
  const kept = new Int32Array(order.length);
  let count = 0;
  for (let i = 0; i < order.length; i++) {
    const branch = order[i] ?? 0;
    if (wanted[panel.stateOf[branch] ?? 0] && !Number.isNaN(scores[branch])) kept[count++] = branch;
  }
  return { panel, scores, order: kept.subarray(0, count) };
}

export function countEndings({ panel, order }: Ranked): { positives: number; negatives: number } {
  let positives = 0;
  for (let i = 0; i < order.length; i++) positives += panel.y[order[i] ?? 0] ?? 0;
  return { positives, negatives: order.length - positives };
}
