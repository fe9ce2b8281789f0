import { wilson } from "./wilson";

/** One independent unit's known outcomes. */
export type UnitCount = { positive: number; n: number };

/**
 * How many times a pooled rate's variance exceeds that of independent trials; at least 1.
 *
 * `G/(G-1) sum((y - p m)²) / (n p(1-p))` over G units of m trials, y of them positive.
 *
 * Units 2 of 2 and 0 of 2 give 4. It is 1 where each unit is one trial, and for a single unit. At a rate of 0 or 1
 * no spread can be seen, so each unit counts as one trial.
 */
export function designEffect(units: UnitCount[]): number {
  const { positive, n } = addCounts(units);
  const G = units.length;
  if (G === n || G < 2) return 1;
  if (positive === 0 || positive === n) return n / G;
  const p = positive / n;
  const squares = units.reduce((sum, unit) => sum + (unit.positive - p * unit.n) ** 2, 0);
  return Math.max(1, ((G / (G - 1)) * squares) / (n * p * (1 - p)));
}

/** The share of all trials that are positive, with Wilson's interval on n over the design effect. Null for none. */
export function pooledRate(units: UnitCount[]): { value: number; low: number; high: number } | null {
  const { positive, n } = addCounts(units);
  const effect = designEffect(units);
  const limits = wilson(positive / effect, n / effect);
  return limits && { value: positive / n, ...limits };
}

export function addCounts(units: UnitCount[]): UnitCount {
  const sum = { positive: 0, n: 0 };
  for (const unit of units) {
    sum.positive += unit.positive;
    sum.n += unit.n;
  }
  return sum;
}
