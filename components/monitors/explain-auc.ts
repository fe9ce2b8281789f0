import { count, fixed2, percent } from "@/components/ui/format";
import type { Metrics } from "./selection";
import { sideOf } from "./side-of";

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
  if (within === "above") return "tells the branches of one state apart";
  if (within === "below") return "ranks the branches of one state the wrong way round";
  if (within === "unknown" && withinAuc.value !== 0.5) return "has no interval within states, so no verdict";
  const across = [sideOf(acrossAuc, 0.5), sideOf(stateMeanAuc, 0.5)];
  return across.every((side) => side === "above")
    ? "tells states apart, but shows no sign of telling the branches of one state apart"
    : "shows no sign of telling the branches of one state apart";
}
