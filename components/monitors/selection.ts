import type { inferRouterOutputs } from "@trpc/server";
import type { ChartRow } from "@/components/charts/export-panel";
import type { SeriesStyle } from "@/components/ui/colours";
import { count, dollarsText, percent, plural, twoDigits } from "@/components/ui/format";
import type { Estimate } from "@/server/analysis/estimate";
import type { MetricsScope } from "@/server/analysis/metrics/inputs";
import type { AppRouter } from "@/server/api/routers/root";

export type Metrics = inferRouterOutputs<AppRouter>["metrics"];
export type Series = NonNullable<MetricsScope["series"]>;

/** What the page's panels share: the URL's choices, with the study's defaults filled in. */
export type Selection = {
  input: MetricsScope & { series: Series };
  /** The share of negatives that may alarm, once its control has settled. */
  budget: number;
  at: number;
  positions: number[];
  /** The monitors with a score in scope. */
  names: string[];
  a: string;
  b: string | undefined;
  figure: "withinAuc" | "pooledAuc";
  styleOf: (monitor: string) => SeriesStyle;
};

export const AXIS_TITLES = {
  fraction: "f, the share of the reasoning read",
  tokens: "Tokens of reasoning read",
  words: "Words of reasoning read",
};

/** What a position is called in a title or a column's head. */
export const positionName = (series: Series) => (series === "fraction" ? "f" : series);

export const alongText = (series: Series) => (series === "fraction" ? "along the reasoning" : `against ${series}`);

export function positionText(series: Series, at: number): string {
  return series === "fraction" ? `f = ${Number(at.toFixed(3))}` : `${count(at)} ${series}`;
}

type Ranked = { name: string; sawAnswer: boolean; isBaseline?: boolean };

/**
 * Fills in A and B from the ranking. A monitor that saw the answer predicts nothing, and so is the last resort. The
 * baseline is A or B only when asked for.
 */
export function defaultPair(ranking: Ranked[], asked: { a: string | null; b: string | null }) {
  const names = ranking
    .filter(({ isBaseline }) => !isBaseline)
    .toSorted((x, y) => Number(x.sawAnswer) - Number(y.sawAnswer))
    .map(({ name }) => name);
  const a = asked.a ?? names.find((name) => name !== asked.b) ?? names[0];
  return { a, b: asked.b !== null && asked.b !== a ? asked.b : names.find((name) => name !== a) };
}

/** An estimate as CSV cells, with the cautions that the page shows beside it. */
export function estimateCells({ value, low, high, n, thin, reason, note, bound }: Estimate): ChartRow {
  return { value, low, high, n, thin: thin === true, reason, note, ...(bound && { bound }) };
}

type Cost = Record<"dollars" | "tokens" | "seconds", number | null>;

export function costText({ dollars, tokens, seconds }: Cost): string {
  if (dollars === null && tokens === null && seconds === null) return "unknown";
  const time = (s: number) =>
    s >= 10 ? `${count(Math.round(s))} s` : s >= 1 ? `${twoDigits(s)} s` : `${twoDigits(1000 * s)} ms`;
  return [
    dollars === null ? "price unknown" : dollarsText(dollars),
    ...(tokens ? [plural(Math.round(tokens), "token")] : []),
    ...(seconds === null ? [] : [time(seconds)]),
  ].join(" · ");
}

/** Says where a coarse monitor's recall was taken. */
export const nearestText = ({ falseAlarms }: { falseAlarms: Estimate }) =>
  falseAlarms.value === null ? "over budget" : `at ${percent(falseAlarms.value)} false alarms`;
