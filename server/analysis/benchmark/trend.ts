import { extent, groups, mean, range, sum } from "d3-array";
import { catalogOf } from "@/server/analysis/catalog";
import type { Estimate } from "@/server/analysis/estimate";
import { pooledIn } from "@/server/analysis/group-states";
import { hasFactor } from "@/server/analysis/rates/slice";
import { attackedUnder, factorOf, requireFactor, select } from "@/server/analysis/select";
import { valueOrder } from "@/server/analysis/value-order";
import { fisherInterval, leastSquares, pearson, spearman, varies } from "@/server/core/stats/correlation";
import type { BranchDigest, StateDigest, StudyDigest } from "@/server/core/study/digest";
import type { StudyReader } from "@/server/core/study/study-reader";
import { type Counts, clusteredRate } from "./clustered-rate";
import { filterFor } from "./filter-for";
import { RUN_PROPERTIES, type TrendInput } from "./inputs";
import { parseColumn, parseNumber } from "./parse-column";

const BAND_STEPS = 40;

/** A state's runs that have both a known outcome and the property; `total` is the property's sum over them. */
type Part = Counts & { total: number; missing: number };

/** The rate of each group against its mean of a property. Both come from the same runs. */
export function trend(reader: StudyReader, input: TrendInput) {
  const { study, outcome, states } = select(reader, input);
  const { by, cluster, property } = input;
  if (cluster) requireFactor(study, cluster);
  const { read, problems } = readerOf(study, input);
  const parts = states.filter(attackedUnder(input)).flatMap((state): Part[] => {
    const part = { state, positive: 0, n: 0, unknown: 0, total: 0, missing: 0 };
    for (const branch of state.branches) {
      const y = outcome.of(branch);
      if (y === undefined) continue;
      const x = read(state, branch);
      if (y === null) part.unknown++;
      else if (x === null) part.missing++;
      else {
        part.n++;
        part.positive += Number(y);
        part.total += x;
      }
    }
    return part.n + part.unknown + part.missing > 0 ? [part] : [];
  });

  const points = pointsBy(parts, by).map(({ own, ...point }) => ({
    ...point,
    missing: sum(own, ({ missing }) => missing),
    rate: clusteredRate(own, cluster),
  }));
  const drawn = new Set(points.map(({ group }) => group));
  const models = pointsBy(parts, "model");
  // Within a model the points are the same groups; where the groups are models, their tasks, or else their states.
  const inner = by !== "model" ? by : hasFactor(study, "task") ? "task" : null;
  const within = models.map(({ group, own }) => ({ model: group, points: pointsBy(own, inner) }));
  const describesModels = by === "model" || property.kind !== "column";
  return {
    by,
    points,
    withoutPoint: groupsOf(parts, by).flatMap(([group]) => (drawn.has(group) ? [] : [group])),
    runs: {
      missing: sum(parts, ({ missing }) => missing),
      unknown: sum(parts, ({ unknown }) => unknown),
      ungrouped: sum(parts, ({ state, n }) => (factorOf(state, by) === null ? n : 0)),
    },
    problems,
    pooled: pooledIn(
      parts.map(({ state }) => state),
      [by],
    ),
    covers:
      by === "condition"
        ? []
        : filterFor(
            study,
            parts.map(({ state }) => state),
            ["condition"],
          ),
    line: lineOf(points),
    pearson: correlation(points),
    spearman: correlation(points, "spearman"),
    acrossModels: describesModels ? correlation(models) : noCorrelation(0, `The column describes each ${by}.`),
    withinModels: withinCorrelation(within.map((model) => model.points)),
    inner: inner ?? "state",
    models: within.map((one) => ({ model: one.model, pearson: correlation(one.points) })),
  };
}

/** What a study has to plot a rate against. */
export function trendProperties(reader: StudyReader, { study: name }: { study: string }) {
  const study = reader.digest(name);
  const varies = (property: RunProperty) => {
    const seen = new Set<number | null>([null]);
    return study.states.some(({ branches }) =>
      branches.some((branch) => seen.add(runValue(branch, property)).size > 2),
    );
  };
  const numeric = catalogOf(study).factors.filter(
    ({ values }) => values.filter(({ value }) => parseNumber(value) !== null).length > 1,
  );
  return { run: RUN_PROPERTIES.filter(varies), factors: numeric.map((factor) => factor.name) };
}

type RunProperty = (typeof RUN_PROPERTIES)[number];

function runValue(branch: BranchDigest, name: RunProperty): number | null {
  return (name === "turns" ? branch.turns : branch.usage?.[name]) ?? null;
}

function readerOf(study: StudyDigest, { by, property }: TrendInput) {
  const valuesOf = (factor: string) => requireFactor(study, factor).values.map(({ value }) => value);
  const names = valuesOf(by);
  if (property.kind === "run") {
    return { read: (_: StateDigest, branch: BranchDigest) => runValue(branch, property.name), problems: null };
  }
  const factor = property.kind === "factor" ? property.name : by;
  const column = property.kind === "column" ? parseColumn(property.text, names) : null;
  const values = new Map<string | null, number | null>(
    column?.values ?? valuesOf(factor).map((value) => [value, parseNumber(value)] as const),
  );
  return {
    read: (state: StateDigest) => values.get(factorOf(state, factor)) ?? null,
    problems: column?.problems ?? null,
  };
}

/** A null factor makes each state a group. */
function groupsOf(parts: Part[], factor: string | null): [string, Part[]][] {
  return groups(parts, ({ state }) => (factor === null ? state.id : factorOf(state, factor)))
    .filter((entry): entry is [string, Part[]] => entry[0] !== null)
    .sort(([a], [b]) => valueOrder(a, b));
}

function pointsBy(parts: Part[], factor: string | null) {
  return groupsOf(parts, factor).flatMap(([group, own]) => {
    const n = sum(own, (part) => part.n);
    return n
      ? [{ group, own, x: sum(own, ({ total }) => total) / n, y: sum(own, ({ positive }) => positive) / n }]
      : [];
  });
}

function lineOf(points: Point[]) {
  const line = leastSquares(...columns(points));
  const [least = 0, most = 0] = extent(points, ({ x }) => x);
  if (!line) return null;
  const xs = range(BAND_STEPS + 1).map((step) => least + ((most - least) * step) / BAND_STEPS);
  return { intercept: line.intercept, slope: line.slope, band: xs.map((x) => ({ x, ...line.at(x) })) };
}

type Point = { x: number; y: number };

const columns = (points: Point[]): [number[], number[]] => [points.map(({ x }) => x), points.map(({ y }) => y)];

const noCorrelation = (n: number, reason: string): Estimate => ({
  value: null,
  low: null,
  high: null,
  n,
  reason,
});

/** `independent` is how many independent points the interval may assume. */
function correlation(points: Point[], kind: "pearson" | "spearman" = "pearson", independent = points.length) {
  const n = points.length;
  if (n < 3) return noCorrelation(n, "A correlation needs three points.");
  const [xs, ys] = columns(points);
  const value = varies(xs) && varies(ys) ? (kind === "pearson" ? pearson : spearman)(xs, ys) : null;
  if (value === null) return noCorrelation(n, `Every point has the same ${varies(xs) ? "rate" : "value"}.`);
  // Bonett and Wright's variance for ranks.
  const limits = fisherInterval(value, independent, kind === "spearman" ? 1 + value ** 2 / 2 : 1);
  const estimate: Estimate = { value, low: null, high: null, ...limits, n };
  if (!limits) estimate.reason = `No interval: ${independent < 4 ? "it needs four points" : "the fit is exact"}.`;
  if (independent < 10) estimate.thin = true;
  return estimate;
}

/**
 * Pearson's correlation after taking each model's means from its points. Models share their tasks, so the interval
 * counts a task once, however many models ran it.
 */
function withinCorrelation(models: (Point & { group: string })[][]): Estimate {
  const varying = models.filter((points) => varies(columns(points)[0]));
  if (!varying.length) return noCorrelation(0, "The value doesn't vary within any model.");
  const centred = varying.flatMap((points) => {
    const [meanX = 0, meanY = 0] = columns(points).map((values) => mean(values));
    const isFlat = !varies(columns(points)[1]);
    return points.map(({ x, y }) => ({ x: x - meanX, y: isFlat ? 0 : y - meanY }));
  });
  const shared = new Set(varying.flat().map(({ group }) => group)).size;
  const free = centred.length - varying.length + 1;
  if (free < 3) return noCorrelation(centred.length, "A correlation needs three points.");
  return correlation(centred, "pearson", Math.min(shared, free));
}
