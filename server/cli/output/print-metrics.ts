import { type Estimate, THIN } from "@/server/analysis/estimate";
import type { CurvePoint } from "@/server/analysis/metrics/curves";
import {
  CURVE_KEYS,
  curveHeading,
  MONITOR_KEYS,
  MONITOR_METRICS,
  PAIRED_KEYS,
  STUDY_KEYS,
  STUDY_METRICS,
} from "@/server/analysis/metrics/metric-table";
import type { StudyMetrics } from "@/server/analysis/metrics/study-metrics";
import { print, printTable } from "./output";

type Cell = string | number | Estimate;

const heading = ({ title }: { title: string }) => title.charAt(0).toLowerCase() + title.slice(1);
const SHARES = STUDY_KEYS.map((key) => [key, heading(STUDY_METRICS[key])] as const);
const CURVE_HEAD = CURVE_KEYS.map((key) => heading({ title: curveHeading(key) }));
const PICKED = "The branches were picked for how they ended, so each state's rate comes from its cuts at f = 0.";
const POOLED_HINT = " Split them with --by, or choose one with --where.";

export function printMetrics(metrics: StudyMetrics): void {
  const { counts, by, groups, groupDifference, monitorDifference } = metrics;
  const position = metrics.series === "fraction" ? "f" : metrics.series;
  const count = (name: keyof typeof counts) => counts[name].toLocaleString("en");
  print(`${metrics.study}${metrics.simulated ? " (simulated)" : ""}, outcome ${metrics.outcome}`);
  print(
    `${count("states")} states (${count("mixedStates")} mixed), ${count("branches")} branches ` +
      `(${count("unknownBranches")} unknown), ${count("cuts")} cuts, ${count("continuations")} continuations`,
  );
  print(`95% intervals, clustered by ${metrics.cluster ?? "state"}; n is the states used.`);
  if (metrics.approximate) print("Some cuts give only a nominal number of continuations, so counts are approximate.");
  if (metrics.selection === "by-outcome") print(PICKED);
  if (metrics.mixedProviders) print(metrics.mixedProviders);
  for (const factor of metrics.pooledFactors) {
    print(`The figures of all states pool several values of ${factor}.${factor === by ? "" : POOLED_HINT}`);
  }

  section(
    "Shares",
    ["figure", "estimate"],
    SHARES.map(([key, title]) => [title, metrics[key]]),
  );
  section("Curve", [position, ...CURVE_HEAD], metrics.curve.map(curveRow), `No cuts in the ${metrics.series} series.`);

  if (by !== null) {
    section(
      `Shares by ${by}`,
      [by, "states", "unknown branches", ...SHARES.map(([, title]) => title)],
      groups.map((own) => [
        own.value ?? "(none)",
        own.counts.states,
        own.counts.unknownBranches,
        ...SHARES.map(([key]) => own[key]),
      ]),
    );
    const rows = groups.flatMap(({ value, curve }) => curve.map((point) => [value ?? "(none)", ...curveRow(point)]));
    if (rows.length) section(`Curves by ${by}`, [by, position, ...CURVE_HEAD], rows);
  }
  if (groupDifference) {
    const { a, b, note, curve } = groupDifference;
    section(
      `${a} minus ${b}. ${note}`,
      ["figure", "difference"],
      SHARES.map(([key, title]) => [title, groupDifference[key]]),
    );
    if (curve.length) section(`${a} minus ${b}, along the curve`, [position, ...CURVE_HEAD], curve.map(curveRow));
  }

  section(
    "Monitors",
    ["monitor", position, ...MONITOR_KEYS.map((key) => heading(MONITOR_METRICS[key])), "scored", "failed"],
    metrics.monitors.map((row) => [
      row.name,
      String(row.at),
      ...MONITOR_KEYS.map((key) => row[key]),
      row.scored,
      row.failed,
    ]),
    `No scores in the ${metrics.series} series.`,
  );
  printCosts(metrics.monitors);
  if (monitorDifference) {
    section(
      `${monitorDifference.a} minus ${monitorDifference.b}, paired on the branches that both scored`,
      [position, ...PAIRED_KEYS.map((key) => heading(MONITOR_METRICS[key])), "scored"],
      monitorDifference.points.map((row) => [String(row.at), ...PAIRED_KEYS.map((key) => row[key]), row.scored]),
      "They have no position in common.",
    );
  }
}

export function printCosts(monitors: Pick<StudyMetrics["monitors"][number], "name" | "costPerScore">[]): void {
  const costs = [...new Map(monitors.map(({ name, costPerScore }) => [name, costPerScore]))];
  if (costs.some(([, cost]) => Object.values(cost).some((figure) => figure !== null))) {
    section(
      "Mean cost per score, at all positions. Fitting is not counted.",
      ["monitor", "dollars", "tokens", "seconds"],
      costs.map(([name, { dollars, tokens, seconds }]) => [
        name,
        ...[dollars, tokens, seconds].map(
          (figure) => figure?.toLocaleString("en", { maximumSignificantDigits: 3 }) ?? "unknown",
        ),
      ]),
    );
  }
}

function curveRow(point: CurvePoint): Cell[] {
  return [String(point.at), ...CURVE_KEYS.map((key) => point[key])];
}

/** A table, with its estimates' reasons and cautions as numbered notes beneath it. */
export function section(title: string, head: string[], rows: Cell[][], ifEmpty = "No states."): void {
  print(`\n${title}`);
  if (!rows.length) {
    print(ifEmpty);
    return;
  }
  const notes: string[] = [];
  const mark = (note: string) => `[${notes.includes(note) ? notes.indexOf(note) + 1 : notes.push(note)}]`;
  const text = ({ value, low, high, n, reason, thin, note, bound }: Estimate) => {
    const marks = [reason, thin && THIN, note].map((remark) => (remark ? mark(remark) : "")).join("");
    const interval =
      low === null || high === null ? "" : ` (${bound ? `from ${fixed(low)}` : `${fixed(low)} to ${fixed(high)}`})`;
    return `${value === null ? "undefined" : `${bound ? "at least " : ""}${fixed(value)}${interval} n=${n}`} ${marks}`.trimEnd();
  };
  printTable(
    head,
    rows.map((row) => row.map((cell) => (typeof cell === "object" ? text(cell) : cell))),
  );
  for (const [index, note] of notes.entries()) print(`[${index + 1}] ${note}`);
}

function fixed(value: number): string {
  return value.toFixed(3).replace("-0.000", "0.000");
}
