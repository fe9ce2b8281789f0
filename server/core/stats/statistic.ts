import type { Sample } from "./panel";

/** Columns of per-state sums, of which only the sample's states count. */
export type Block = Sample & { columns: Float64Array[] };

/** A smooth function of column totals. Every figure takes this form, so one routine gives all their intervals. */
export type Statistic = {
  /** Each must be well filled: the block with the fewest units decides whether the figure is thin. */
  blocks: Block[];
  /** The figure, from the totals of all blocks' columns in order. Not finite where it is undefined. */
  of(totals: Float64Array): number;
  /** It lies in 0..1 by construction. */
  share?: true;
  /** Never bootstrapped: the columns are first-order terms, or the figure is a plain proportion. */
  analytic?: true;
  /** For a plain proportion, its denominator: clustering never makes it look larger than it is. */
  trials?: number;
  /** The value and its interval are cut off here. `of` is not, since a flat function would show no spread. */
  cap?: number;
  /** The same, from below. */
  floor?: number;
};

/** The total of each column, in order. Columns [1, 2, 4] and [1, 1, 1] over states 0 and 2 give 5 and 2. */
export function totalsOf(blocks: Block[]): Float64Array {
  return Float64Array.from(blocks.flatMap(({ states, columns }) => columns.map((column) => total(column, states))));
}

/** The sum of a column over some states; 0 over none. */
export function total(column: Float64Array, states: Int32Array): number {
  let sum = 0;
  for (let i = 0; i < states.length; i++) sum += column[states[i] ?? 0] ?? 0;
  return sum;
}

/** The part of a sample whose states have a positive weight, with its columns. */
export function block({ states, unitOf }: Sample, weight: Float64Array, columns: Float64Array[]): Block {
  const kept = new Int32Array(states.length);
  let count = 0;
  for (let i = 0; i < states.length; i++) {
    const state = states[i] ?? 0;
    if ((weight[state] ?? 0) > 0) kept[count++] = state;
  }
  return { states: kept.subarray(0, count), unitOf, columns };
}

/**
 * A function of two statistics. States that have the same unit are resampled together, which pairs the interval.
 *
 * Undefined where either is.
 */
export function combine(a: Statistic, b: Statistic, join: (a: number, b: number) => number): Statistic {
  const split = a.blocks.reduce((count, { columns }) => count + columns.length, 0);
  return {
    blocks: [...a.blocks, ...b.blocks],
    of: (totals) => join(capped(a, a.of(totals)), capped(b, b.of(totals.subarray(split)))),
    analytic: a.analytic ?? b.analytic,
  };
}

/** A value held between the statistic's floor and cap. An undefined one stays undefined. */
export function capped({ floor = -Infinity, cap = Infinity }: Statistic, value: number): number {
  return Number.isFinite(value) ? Math.max(floor, Math.min(cap, value)) : value;
}

/** The limits of one share less another. */
export const WITHIN_ONE = { floor: -1, cap: 1 };

/** a minus b. */
export function difference(a: Statistic, b: Statistic): Statistic {
  return { ...combine(a, b, (first, second) => first - second), ...(a.share && b.share && WITHIN_ONE) };
}

/**
 * A pooled share, with the first-order effect that each state has on it through two means over branches.
 *
 * A state's effect through a mean is `weight (top - mean bottom) / sum(bottom)`. Undefined where `value` is NaN.
 */
export function linearised(value: number, sample: Sample, means: [RatioSums, weight: number][]): Statistic {
  const blocks = means.map(([{ top, bottom }, weight]) => {
    const effect = new Float64Array(top.length);
    const used = block(sample, bottom, [effect]);
    const count = total(bottom, used.states);
    const mean = total(top, used.states) / count;
    for (let i = 0; i < used.states.length; i++) {
      const state = used.states[i] ?? 0;
      effect[state] = (weight * ((top[state] ?? 0) - mean * (bottom[state] ?? 0))) / count;
    }
    return used;
  });
  // The effects add up to zero but for rounding, which must not move an exact 0 or 1.
  const residues = blocks.map(({ columns, states }) => (columns[0] ? total(columns[0], states) : 0));
  const of = (totals: Float64Array) =>
    residues.reduce((sum, rest, index) => sum + ((totals[index] ?? 0) - rest), value);
  return { blocks, of, share: true, analytic: true };
}

/** Each state's part of a numerator and a denominator. A state with no denominator takes no part, unless `inTop` marks it. */
export type RatioSums = { top: Float64Array; bottom: Float64Array; inTop?: Float64Array };

export function emptySums(states: number): RatioSums {
  return { top: new Float64Array(states), bottom: new Float64Array(states) };
}

/**
 * A ratio of sums over states: `sum(top) / sum(bottom)`.
 *
 * Tops 1, 2 and bottoms 2, 4 give 0.5. Undefined where no state has a denominator.
 */
export function ratio({ top, bottom, inTop }: RatioSums, sample: Sample): Statistic {
  // In a block of its own, a denominator that rests on few states makes the figure thin.
  const blocks = inTop
    ? [block(sample, inTop, [top]), block(sample, bottom, [bottom])]
    : [block(sample, bottom, [top, bottom])];
  return { blocks, of: (totals) => (totals[0] ?? 0) / (totals[1] ?? 0) };
}

/** A ratio whose top never exceeds its bottom. */
export function share(sums: RatioSums, sample: Sample): Statistic {
  return { ...ratio(sums, sample), share: true };
}

/**
 * A proportion of branches, pooled over states. Its interval is Wilson's, on n divided by the design effect.
 *
 * States with 1 of 2 and 2 of 6 give 0.375. Undefined with no branches.
 */
export function proportion(counts: RatioSums, sample: Sample): Statistic {
  return { ...share(counts, sample), analytic: true, trials: total(counts.bottom, sample.states) };
}
