import type { Estimate } from "@/server/analysis/estimate";

/** Where an estimate's whole interval lies against a value. Without an interval nothing can be said. */
export function sideOf({ low, high }: Estimate, value: number): "above" | "below" | "around" | "unknown" {
  if (low === null || high === null) return "unknown";
  return low > value ? "above" : high < value ? "below" : "around";
}
