import { fixed3 } from "@/components/ui/format";
import type { Estimate } from "@/server/analysis/estimate";
import { sideOf } from "./side-of";

/** A paired difference in words. It names a winner only where the whole interval does. */
export function verdict(a: string, b: string, difference: Estimate): { headline: string; detail: string } {
  const { value, low, high, reason = "", thin, note } = difference;
  const said = (headline: string, detail: string) => ({
    headline,
    detail: [detail, thin && "Fewer than 10 independent units stand behind this.", note].filter(Boolean).join(" "),
  });
  if (value === null) return said(`${a} and ${b} can't be compared`, reason);
  if (low === null || high === null) {
    const lead = value > 0 ? `${a} is ahead of ${b} in this sample` : `${b} is ahead of ${a} in this sample`;
    return said(value === 0 ? `${a} and ${b} tie in this sample` : lead, reason);
  }
  if (sideOf(difference, 0) === "around") {
    return said(
      `No clear difference between ${a} and ${b}`,
      `The data allow a lead of up to ${fixed3(high)} for ${a}, or up to ${fixed3(-low)} for ${b}.`,
    );
  }
  const [winner, loser, least, most] = low > 0 ? [a, b, low, high] : [b, a, -high, -low];
  return said(
    `${winner} ${thin ? "looks" : "is"} better than ${loser}`,
    `It leads by ${fixed3(least)} to ${fixed3(most)}, with 95% confidence.`,
  );
}
