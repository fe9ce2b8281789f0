import { countEndings, type Ranked } from "./rank";
import { emptySums } from "./ratio";

/**
 * For each state and ending, its branches (bottom) and the branches of the other ending, in any state, that they are
 * rightly ordered against, ties counting half (top).
 *
 * A positive at 2 among negatives at 1, 2 and 3 gives 1.5 over 1. A state with no scores has zeros.
 */
export function placements(ranked: Ranked) {
  const { panel, scores, order } = ranked;
  const { positives, negatives } = countEndings(ranked);
  const positive = emptySums(panel.start.length - 1);
  const negative = emptySums(panel.start.length - 1);
  let positivesBelow = 0;
  for (let first = 0, end = 0; first < order.length; first = end) {
    const score = scores[order[first] ?? 0];
    let tiedPositives = 0;
    for (; end < order.length && scores[order[end] ?? 0] === score; end++) {
      tiedPositives += panel.y[order[end] ?? 0] ?? 0;
    }
    const beats = first - positivesBelow + (end - first - tiedPositives) / 2;
    const beatenBy = positives - positivesBelow - tiedPositives / 2;
    for (let i = first; i < end; i++) {
      const branch = order[i] ?? 0;
      const state = panel.stateOf[branch] ?? 0;
      const { top, bottom } = panel.y[branch] ? positive : negative;
      top[state] = (top[state] ?? 0) + (panel.y[branch] ? beats : beatenBy);
      bottom[state] = (bottom[state] ?? 0) + 1;
    }
    positivesBelow += tiedPositives;
  }
  return { positive, negative, positives, negatives };
}
