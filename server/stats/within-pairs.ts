import type { Panel } from "./panel";
import { emptySums, type RatioSums } from "./ratio";

/**
 * Each state's part of the within-state AUC: its pairs of a positive and a negative branch that both have a value
 * (bottom), and those in which the positive is higher, ties counting half (top).
 *
 * A positive at 2 against negatives at 1, 2 and 3 gives 1.5 over 3. A state with one ending has no pairs.
 */
export function withinPairs({ start, y }: Panel, values: Float64Array): RatioSums {
  const sums = emptySums(start.length - 1);
  for (let state = 0; state < sums.top.length; state++) {
    const first = start[state] ?? 0;
    const end = start[state + 1] ?? 0;
    let wins = 0;
    let pairs = 0;
    for (let positive = first; positive < end; positive++) {
      const value = values[positive] ?? Number.NaN;
      if (!y[positive] || Number.isNaN(value)) continue;
      for (let negative = first; negative < end; negative++) {
        const other = values[negative] ?? Number.NaN;
        if (y[negative] || Number.isNaN(other)) continue;
        pairs++;
        wins += value > other ? 1 : value === other ? 0.5 : 0;
      }
    }
    sums.top[state] = wins;
    sums.bottom[state] = pairs;
  }
  return sums;
}
