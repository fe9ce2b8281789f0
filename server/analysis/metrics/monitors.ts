import { greatest, rollup } from "d3-array";
import type { z } from "zod";
import { type Catalog, catalogOf } from "@/server/analysis/catalog";
import { withinPairs } from "@/server/core/stats/auc";
import { sumsByOutcome } from "@/server/core/stats/curve-sums";
import { narrow } from "@/server/core/stats/rank";
import { nearestThreshold } from "@/server/core/stats/roc";
import { emptySums, proportion, type RatioSums, total } from "@/server/core/stats/statistic";
import type { StudyReader } from "@/server/core/study/study-reader";
import { eachTrack, SPENDING, type Spending } from "@/server/core/study/tracks";
import { cutColumn, scoreColumn } from "./columns";
import { curveFigure, notingCrossedEnds } from "./curves";
import { estimateOf, pooledNote, SAW_ANSWER, withNotes } from "./figure";
import { perFrame } from "./frame";
import { cutGrid, pointAt, type Rule, scoreGrid } from "./grid";
import type { MetricsScope, rankingSchema } from "./inputs";
import { baselinesOf } from "./length-baseline";
import { byKey, FALSE_ALARM_BUDGET, MONITOR_KEYS, MONITOR_METRICS, ONE_OUTCOME } from "./metric-table";
import { describe, type Slice, sliceOf } from "./slice";

/** Every monitor's figures at each point of its grid, and the ceiling at each point of the cuts'. */
export function monitors(reader: StudyReader, input: MetricsScope) {
  const slice = sliceOf(reader, input);
  const cuts = cutGrid([slice]);
  return {
    ...describe(slice),
    monitors: scoredMonitors(slice, input).map(({ name, sawAnswer, cost, grid }) => ({
      name,
      sawAnswer,
      costPerScore: cost,
      rule: grid.rule,
      points: grid.positions.map((at) => monitorPoint(slice, name, grid.rule, cuts.rule, at)),
    })),
    ceiling: cuts.positions.map((at) => ({ ...pointAt(slice, at), ...ceilingAt(slice, cuts.rule, at) })),
  };
}

/** The monitors at one position, the best within-state AUC first. By default the last position that most of them have. */
export function ranking(reader: StudyReader, input: z.infer<typeof rankingSchema>) {
  const slice = sliceOf(reader, input);
  const { budget = FALSE_ALARM_BUDGET } = input;
  const scored = scoredMonitors(slice, input);
  const cutRule = cutGrid([slice]).rule;
  const takers = rollup(
    scored.flatMap(({ grid, isBaseline }) => (isBaseline ? [] : grid.positions)),
    (same) => same.length,
    (at) => at,
  );
  const positions = [...takers.keys()].sort((a, b) => a - b);
  const at = input.at ?? greatest(positions.toReversed(), (position) => takers.get(position)) ?? 0;
  const rows = scored
    .map(({ name, sawAnswer, isBaseline, cost, grid }) => ({
      name,
      sawAnswer,
      isBaseline,
      costPerScore: cost,
      ...monitorPoint(slice, name, grid.rule, cutRule, at, budget),
      nearest: nearestPoint(slice, name, grid.rule, at, budget),
    }))
    .sort((a, b) => (b.withinAuc.value ?? -1) - (a.withinAuc.value ?? -1));
  return { ...pointAt(slice, at), budget, positions, ...ceilingAt(slice, cutRule, at), rows };
}

function scoredMonitors(slice: Slice, { hide, baseline }: MetricsScope) {
  const { study } = slice.frame;
  const withScores = (monitors: Catalog["monitors"], isBaseline: boolean) =>
    monitors
      .map((monitor) => ({
        ...monitor,
        isBaseline,
        cost: isBaseline ? { dollars: 0, tokens: null, seconds: null } : costPerScore(slice, monitor.name),
        grid: scoreGrid(slice, monitor.name),
      }))
      .filter(({ grid }) => grid.positions.length);
  const shown = catalogOf(study).monitors.filter(({ name }) => !hide?.includes(name));
  const stored = withScores(shown, false);
  return baseline && stored.length ? [...stored, ...withScores(baselinesOf(study), true)] : stored;
}

function ceilingAt(slice: Slice, rule: Rule, at: number) {
  return notingCrossedEnds(
    byKey(["ceiling", "ceilingHigh"], (key) => estimateOf(curveFigure(key, slice, rule, at), slice)),
  );
}

const gapSums = perFrame((frame, monitor: string, rule: Rule, cutRule: Rule, at: number) => {
  const { scores } = scoreColumn(frame, monitor, rule, at);
  const { q } = cutColumn(frame, cutRule, at);
  const best = withinPairs(frame.panel, q, scores);
  const own = withinPairs(frame.panel, scores, q);
  for (let state = 0; state < own.top.length; state++) own.top[state] = (best.top[state] ?? 0) - (own.top[state] ?? 0);
  return own;
});

/** What a monitor that is too coarse for the budget can do at a position. Null for any other. */
function nearestPoint(slice: Slice, monitor: string, rule: Rule, at: number, budget: number) {
  const { scores, ranked } = scoreColumn(slice.frame, monitor, rule, at);
  const threshold = nearestThreshold(narrow(ranked, slice.states), budget);
  if (threshold === null) return null;
  const alarmed = scores.map((score) => (Number.isNaN(score) ? score : Number(score > threshold)));
  const { positive, negative } = sumsByOutcome(ranked.panel, alarmed);
  const rate = (counts: RatioSums) => estimateOf({ statistic: proportion(counts, slice), reason: ONE_OUTCOME }, slice);
  return { threshold, recall: rate(positive), falseAlarms: rate(negative) };
}

function monitorPoint(
  slice: Slice,
  monitor: string,
  rule: Rule,
  cutRule: Rule,
  at: number,
  budget = FALSE_ALARM_BUDGET,
) {
  const { frame, states } = slice;
  const column = scoreColumn(frame, monitor, rule, at);
  const ranked = narrow(column.ranked, states);
  const saw = total(column.sawAnswer, states) > 0 && SAW_ANSWER;
  const caution = pooledNote(frame, ranked);
  const scores = { ranked, budget, pairs: column.pairs, gaps: gapSums(frame, monitor, rule, cutRule, at) };
  return {
    ...pointAt(slice, at),
    ...byKey(MONITOR_KEYS, (key) => {
      const { statistic, reason, isPooled, bound, note } = MONITOR_METRICS[key];
      const estimate = estimateOf({ statistic: statistic(scores, slice), reason, bound }, slice);
      return withNotes(estimate, saw, isPooled && caution, estimate.value !== null && note?.(estimate.value, scores));
    }),
    /** Branches of known outcome that have a score here, and those whose score is null. */
    scored: ranked.order.length,
    failed: total(column.failed, states),
  };
}

/** For each monitor that states any: each state's total of a figure, over the number of scores that state it. */
const spendingByState = perFrame(({ states }) => {
  const sums = () => emptySums(states.length);
  const byMonitor = new Map<string, Record<Spending, ReturnType<typeof sums>>>();
  for (const [state, { tracks }] of states.entries()) {
    if (!tracks.shapes.some((shape) => shape.monitor !== undefined && shape.spent)) continue;
    eachTrack(tracks, (shape, start) => {
      if (shape.monitor === undefined || !shape.spent) return;
      const own = byMonitor.get(shape.monitor) ?? { dollars: sums(), tokens: sums(), seconds: sums() };
      byMonitor.set(shape.monitor, own);
      for (const figure of SPENDING) {
        const place = shape.spent[figure];
        if (place === undefined) continue;
        const { top, bottom } = own[figure];
        top[state] = (top[state] ?? 0) + (tracks.numbers[start + place] ?? 0);
        bottom[state] = (bottom[state] ?? 0) + (tracks.numbers[start + place + 1] ?? 0);
      }
    });
  }
  return byMonitor;
});

/** The mean over a monitor's scores that state each figure, at any position. Null where none does. */
export function costPerScore({ frame, states }: Slice, monitor: string) {
  const spent = spendingByState(frame).get(monitor);
  const meanOf = (figure: Spending) => {
    const n = spent && total(spent[figure].bottom, states);
    return n ? total(spent[figure].top, states) / n : null;
  };
  return { dollars: meanOf("dollars"), tokens: meanOf("tokens"), seconds: meanOf("seconds") };
}
