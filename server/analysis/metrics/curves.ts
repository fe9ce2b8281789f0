import type { z } from "zod";
import type { Estimate } from "@/server/analysis/estimate";
import type { StudyReader } from "@/server/core/study/study-reader";
import { cutColumn } from "./columns";
import { compareGroups } from "./compare-groups";
import { curveGroups } from "./curve-groups";
import { estimateOf } from "./figure";
import { isMixedAt } from "./frame";
import { type Grid, type Point, pointAt, type Rule } from "./grid";
import type { curvesSchema } from "./inputs";
import {
  byKey,
  CURVE_KEYS,
  CURVE_METRICS,
  type CurveKey,
  type Figure,
  STUDY_KEYS,
  STUDY_METRICS,
} from "./metric-table";
import { describe, type Slice } from "./slice";

export type CurvePoint = Point & Record<CurveKey, Estimate>;

/** The curve of all the states in scope, of each group, and the difference between two groups. */
export function curves(reader: StudyReader, input: z.infer<typeof curvesSchema>) {
  const { whole, groups, grid } = curveGroups(reader, input);
  const curve = curveOf(whole, grid);
  const slices = [whole, ...groups.map(({ slice }) => slice)];
  return {
    ...describe(whole),
    simulated: slices.some(({ frame }) => frame.study.simulated),
    rule: grid.rule,
    defaultFigure: defaultFigure(slices),
    curve,
    by: input.by ?? null,
    groups: groups.map(({ value, slice }) => ({
      value,
      study: slice.frame.study.name,
      simulated: slice.frame.study.simulated,
      states: slice.states.length,
      curve: slice === whole ? curve : curveOf(slice, grid),
    })),
    difference: input.compare ? differenceOf(compareGroups(groups, input.compare, input.by), whole, grid) : null,
  };
}

/** The most telling figure that these states can have. */
export function defaultFigure(slices: Slice[]): "determinedShare" | "contrast" | "meanQ" {
  if (!slices.some(({ frame, states }) => states.some((state) => isMixedAt(frame, state)))) return "meanQ";
  return slices.some(({ frame }) => frame.study.selection === "by-outcome") ? "contrast" : "determinedShare";
}

export function curveFigure(key: CurveKey, slice: Slice, rule: Rule, at: number): Figure {
  return CURVE_METRICS[key].figure(cutColumn(slice.frame, rule, at).sums[key], slice);
}

function curveOf(slice: Slice, { rule, positions }: Grid): CurvePoint[] {
  const points = positions.map((at) => ({
    ...pointAt(slice, at),
    ...notingCrossedEnds(byKey(CURVE_KEYS, (key) => estimateOf(curveFigure(key, slice, rule, at), slice))),
  }));
  // A state without reasoning is cut at the start alone, even in a study that cuts no other state there.
  const [first, second] = points;
  if (first?.at === 0 && first.meanQ.value !== null && second && first.meanQ.n < second.meanQ.n)
    first.meanQ = withNote(first.meanQ, FEWER_AT_START);
  return points;
}

const FEWER_AT_START = "Fewer states were cut here than at the next point, so the two do not compare.";
const CROSSED = "This lies below the lower end. Both ends are estimates, and noise can make them cross.";

const withNote = (estimate: Estimate, note: string): Estimate => ({
  ...estimate,
  note: estimate.note ? `${estimate.note} ${note}` : note,
});

export function notingCrossedEnds<Ends extends Record<"ceiling" | "ceilingHigh", Estimate>>(ends: Ends): Ends {
  const [lower, upper] = [ends.ceiling.value, ends.ceilingHigh.value];
  const isCrossed = lower !== null && upper !== null && upper < lower - 1e-9;
  return isCrossed ? { ...ends, ceilingHigh: withNote(ends.ceilingHigh, CROSSED) } : ends;
}

function differenceOf({ about, subtract }: ReturnType<typeof compareGroups>, whole: Slice, { rule, positions }: Grid) {
  return {
    ...about,
    ...byKey(STUDY_KEYS, (key) => subtract(STUDY_METRICS[key].figure)),
    curve: positions.map((at) => ({
      ...pointAt(whole, at),
      ...byKey(CURVE_KEYS, (key) => subtract((slice) => curveFigure(key, slice, rule, at))),
    })),
  };
}
