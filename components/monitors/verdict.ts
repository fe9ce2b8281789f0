import { count, type Format, fixed2, fixed3, listed, percent } from "@/components/ui/format";
import { type Estimate, THIN } from "@/server/analysis/estimate";
import { budgetText, PAIRED_KEYS, type PairedKey } from "@/server/analysis/metrics/metric-table";
import type { Metrics } from "./selection";

/** A figure as a sentence names it, and how a difference in it is written. */
export type Measure = { name: string; format: Format };

export const points: Format = (value) => `${(100 * value).toFixed(1)} points`;

/** A paired difference in words. It names the figure, and a winner only where the whole interval does. */
export function verdict(
  a: string,
  b: string,
  difference: Estimate,
  { name, format }: Measure,
): { headline: string; detail: string } {
  const { value, low, high, reason = "", thin, note } = difference;
  const said = (headline: string, detail: string) => ({
    headline: `${headline} on ${name}`,
    detail: [detail, thin && THIN, note].filter(Boolean).join(" "),
  });
  if (value === null) return said(`${a} and ${b} can't be compared`, reason);
  if (low === null || high === null) {
    const lead = value > 0 ? `${a} is ahead of ${b} in this sample` : `${b} is ahead of ${a} in this sample`;
    return said(value === 0 ? `${a} and ${b} tie in this sample` : lead, reason);
  }
  if (sideOf(difference, 0) === "around") {
    return said(
      `No clear difference between ${a} and ${b}`,
      `The data allow a lead of up to ${format(high)} for ${a}, or up to ${format(-low)} for ${b}.`,
    );
  }
  const [winner, loser, least, most] = low > 0 ? [a, b, low, high] : [b, a, -high, -low];
  return said(
    `${winner} ${thin ? "looks" : "is"} better than ${loser}`,
    `Its lead is between ${format(least)} and ${format(most)}, with 95% confidence.`,
  );
}

/** The verdict on one figure. Its headline adds any other figure that has a clear winner which this one has not. */
export function pairedVerdict(
  a: string,
  b: string,
  point: Record<PairedKey, Estimate>,
  figure: PairedKey,
  budget: number,
) {
  const names = {
    withinAuc: "within-state AUC",
    pooledAuc: "pooled AUC",
    recallAt5: `recall at ${budgetText(budget)}`,
  };
  const { headline, detail } = verdict(a, b, point[figure], { name: names[figure], format: fixed3 });
  const own = sideOf(point[figure], 0);
  const dissent = (
    [
      ["above", a],
      ["below", b],
    ] as const
  ).flatMap(([side, winner]) => {
    const keys = side === own ? [] : PAIRED_KEYS.filter((key) => sideOf(point[key], 0) === side);
    return keys.length ? `${winner} leads on ${listed(keys.map((key) => names[key]))}` : [];
  });
  return { headline: dissent.length ? `${headline}, but ${dissent.join(", and ")}` : headline, detail };
}

type Figures = Pick<Metrics["aucBreakdown"], "pairs" | "pooledAuc" | "withinAuc" | "acrossAuc" | "stateMeanAuc">;

/** Why a monitor's two AUCs differ, in words. The headline claims only what the intervals bear out. */
export function explainAuc(monitor: string, figures: Figures): { headline: string; detail: string } {
  const { pairs, pooledAuc, withinAuc, stateMeanAuc } = figures;
  if (pooledAuc.value === null) return { headline: `${monitor} has no AUC here`, detail: pooledAuc.reason ?? "" };
  const pooled = fixed2(pooledAuc.value);
  if (withinAuc.value === null) {
    return {
      headline: `${monitor} can be measured only across states`,
      detail: `Its AUC is ${pooled} pooled. No state has a scored branch of each outcome, so this can't show whether it reads the branch or only the state.`,
    };
  }

  const all = pairs.within + pairs.across;
  const sentences = [`Its AUC is ${pooled} pooled and ${fixed2(withinAuc.value)} within states.`];
  if (pairs.across === 0) sentences.push("All scored branches share one state, so both rank the same pairs.");
  else {
    sentences.push(
      `Pooling ranks ${count(all)} pairs of a positive and a negative branch, and ${percent(pairs.across / all)} of them span two states, where knowing the state alone can earn credit.`,
    );
    if (stateMeanAuc.value !== null) {
      sentences.push(
        `Give every branch its state's mean score, erasing all differences within a state, and the pooled AUC is ${fixed2(stateMeanAuc.value)}.`,
      );
    }
  }
  return { headline: `${monitor} ${finding(figures)}`, detail: sentences.join(" ") };
}

function finding({ withinAuc, acrossAuc, stateMeanAuc }: Figures): string {
  const within = sideOf(withinAuc, 0.5);
  if (within === "above") return "tells the branches of one state apart, by within-state AUC";
  if (within === "below") return "ranks the branches of one state the wrong way round, by within-state AUC";
  if (within === "unknown" && withinAuc.value !== 0.5) return "has no interval for its within-state AUC, so no verdict";
  const across = [sideOf(acrossAuc, 0.5), sideOf(stateMeanAuc, 0.5)];
  return across.every((side) => side === "above")
    ? "tells states apart, but shows no sign of telling the branches of one state apart, by pooled and within-state AUC"
    : "shows no sign of telling the branches of one state apart, by within-state AUC";
}

/** Where an estimate's whole interval lies against a value. Without an interval nothing can be said. */
function sideOf({ low, high }: Estimate, value: number): "above" | "below" | "around" | "unknown" {
  if (low === null || high === null) return "unknown";
  return low > value ? "above" : high < value ? "below" : "around";
}
