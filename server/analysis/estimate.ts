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
  /** The truth is at least the value. `high` then shows only the sampling noise, and views leave it out. */
  bound?: "lower";
  /** A caution to show beside the figure. */
  note?: string;
};

/** What `thin` means. A figure may be thin at a large n, if few of its states have one of the endings. */
export const THIN = "Too few independent units inform this figure, so its interval is rough.";
