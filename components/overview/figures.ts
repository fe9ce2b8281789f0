import { fixed3, percent } from "@/components/ui/format";
import type { overview } from "@/server/analysis/metrics/overview";

export type Overview = ReturnType<typeof overview>;
export type OverviewGroup = Overview["groups"][number];

/** "7 of 25 branches, 1 unknown" */
export function tallyText({ positive, known, unknown }: Overview["pooled"]): string {
  const [k, n, u] = [positive, known, unknown].map((amount) => amount.toLocaleString("en"));
  return `${k} of ${n} ${known === 1 ? "branch" : "branches"}, ${u} unknown`;
}

/** The counts under the rate, and why they do not give it if they do not. */
export function rateBasis({ rate, pooled }: Pick<Overview, "rate" | "pooled">, arePicked: boolean): string {
  if (arePicked) return `From cuts at f = 0. Picked: ${tallyText(pooled)}`;
  const differs = rate.value !== null && fixed3(rate.value) !== fixed3(pooled.positive / pooled.known);
  return differs ? `A mean over states. In all, ${tallyText(pooled)}` : tallyText(pooled);
}

type Figures = Pick<Overview, "rate" | "betweenStateShare" | "rerunDisagreement">;

/** What the headline figures mean, with no claim that they don't support. */
export function plainSentence({ rate, betweenStateShare, rerunDisagreement }: Figures, outcome: string): string {
  const name = `“${outcome}”`;
  if (rate.value === null) return `No state has a rate for ${name} yet.`;
  const often = `${name} comes out yes ${percent(rate.value)} of the time`;
  if (rerunDisagreement.value === null) {
    return `${often}; with no state sampled twice, nothing shows how much of that is chance.`;
  }
  if (rerunDisagreement.value === 0) return `${often}, and every rerun of a state ended the same way.`;
  const rerun = `${often}, and a rerun of the same state ends otherwise ${percent(rerunDisagreement.value)} of the time`;
  const { value, n } = betweenStateShare;
  if (value === null || n < 2) return `${rerun}.`;
  if (value <= 0) return `${rerun}: the states differ no more than chance would make them.`;
  return `${rerun}: the state fixes ${percent(value)} of the variance, and the other ${percent(1 - value)} is decided after it is read.`;
}
