/** A figure with its 95% interval. What is undefined has a null value and a reason: never 0, never NaN. */
export type Estimate = {
  value: number | null;
  low: number | null;
  high: number | null;
  /** The states used. */
  n: number;
  /** Why the value, or else its interval, is missing. */
  reason?: string;
  /** Fewer than 10 independent units stand behind it. */
  thin?: true;
  /** A caution to show beside the figure. */
  note?: string;
};
