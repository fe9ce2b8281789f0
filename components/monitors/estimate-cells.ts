import type { ChartRow } from "@/components/charts/chart-panel";
import type { Estimate } from "@/server/analysis/estimate";

/** An estimate as CSV cells, with the cautions that the page shows beside it. */
export function estimateCells({ value, low, high, n, thin, reason, note }: Estimate): ChartRow {
  return { value, low, high, n, thin: thin === true, reason, note };
}
