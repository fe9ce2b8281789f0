import { fixed2, fraction, range, signed } from "@/components/ui/format";
import type { CutDetail } from "@/server/analysis/states/describe-state";

/** "q = 0.75 (0.30 to 0.95), 3 of 4" */
export function qText({ q, interval, positive, n, unknown }: CutDetail, approximate: boolean): string {
  const unknowns = unknown ? `, ${unknown} unknown` : "";
  if (q === null || !interval) return `no sample with a known outcome${unknowns}`;
  return `q = ${fixed2(q)} (${range(interval)}), ${approximate ? `of about ${n}` : `${positive} of ${n}`}${unknowns}`;
}

export function moveText({ move }: CutDetail): string {
  if (!move) return "";
  return `${signed(fixed2)(move.value)} (${range(move)}) since f = ${fraction(move.since)}`;
}
