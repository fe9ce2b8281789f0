import { type Format, fixed3 } from "@/components/ui/format";
import type { overview } from "@/server/analysis/metrics/overview";

export type Overview = ReturnType<typeof overview>;
export type OverviewGroup = Overview["groups"][number];

export const FIGURE_KEYS = ["rate", "betweenStateShare", "rerunDisagreement", "readTimeCeiling"] as const;
export type FigureKey = (typeof FIGURE_KEYS)[number];

export const FIGURES: Record<FigureKey, { title: string; meaning: string; help: string; format: Format }> = {
  rate: {
    title: "Outcome rate",
    meaning: "",
    help: "The mean of the states' rates, so that every state weighs the same however often it was sampled. Where states differ in size it is not the pooled share of branches. Unknown outcomes are left out and counted.",
    format: fixed3,
  },
  betweenStateShare: {
    title: "Between-state share",
    meaning: "Variance fixed before any reasoning",
    help: "V, the share of the outcome's variance that is fixed at read time: the variance of the states' rates, less its sampling noise. At 1 the state settles the outcome; at 0 all states are alike. It is not clipped, so noise may take it below 0.",
    format: fixed3,
  },
  rerunDisagreement: {
    title: "Rerun disagreement",
    meaning: "Chance that a rerun ends otherwise",
    help: "The chance that two samples of the same state end differently, over the states with two or more known outcomes. A fair coin gives 0.5.",
    format: fixed3,
  },
  readTimeCeiling: {
    title: "Read-time ceiling",
    meaning: "Best AUC from the state alone",
    help: "The pooled AUC of predicting each branch from the rate of its siblings: what a monitor could reach without reading any reasoning. Within a state, such a monitor gets exactly 0.5.",
    format: fixed3,
  },
};

/** "7 of 25 branches, 1 unknown" */
export function tallyText({ positive, known, unknown }: Overview["pooled"]): string {
  const [k, n, u] = [positive, known, unknown].map((amount) => amount.toLocaleString("en"));
  return `${k} of ${n} ${known === 1 ? "branch" : "branches"}, ${u} unknown`;
}
