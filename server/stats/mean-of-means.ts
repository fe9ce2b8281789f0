type Figure = { value: number | null; low: number | null; high: number | null };

/**
 * The unweighted mean of the k figures that are defined, taken as independent.
 *
 * `low = mean - sqrt(sum((value - low)²)) / k`, and likewise above (Zou and Donner's recovery of variance).
 *
 * 0.1 and 0.5 give 0.3, whatever their n. Null for none; no interval if one of them has none.
 */
export function meanOfMeans(figures: Figure[]): Figure & { k: number } {
  let [k, sum, below, above] = [0, 0, 0, 0];
  for (const { value, low, high } of figures) {
    if (value === null) continue;
    k++;
    sum += value;
    below += (value - (low ?? Number.NaN)) ** 2;
    above += ((high ?? Number.NaN) - value) ** 2;
  }
  if (!k || Number.isNaN(below + above)) return { value: k ? sum / k : null, low: null, high: null, k };
  return { value: sum / k, low: (sum - Math.sqrt(below)) / k, high: (sum + Math.sqrt(above)) / k, k };
}
