import { catalogOf } from "@/server/analysis/catalog";
import { contrastSums } from "@/server/stats/contrast-sums";
import { determinedSums } from "@/server/stats/determined-sums";
import { rank } from "@/server/stats/rank";
import { withinPairs } from "@/server/stats/within-pairs";
import { UserError } from "@/server/study/user-error";
import { type Frame, perFrame } from "./frame";
import { cutsOf, locate, type Rule, scoresOf, seriesOf } from "./grid";
import type { Slice } from "./slice";

const talliesOf = perFrame(({ branches, outcome }, series: Slice["series"]) =>
  branches.map((branch) => {
    const cuts = cutsOf(branch, series);
    const tally = cuts && outcome.tally(branch, cuts);
    return tally && { cuts, tally };
  }),
);

/** Every branch's q at a position, and every state's part of the figures made from it. */
export const cutColumn = perFrame((frame, rule: Rule, at: number) => {
  const { panel, rates } = frame;
  const q = new Float64Array(panel.y.length).fill(Number.NaN);
  const n = new Float64Array(panel.y.length);
  talliesOf(frame, seriesOf(rule)).forEach((own, branch) => {
    const index = own ? locate(own.cuts, rule, at) : -1;
    const size = index < 0 ? 0 : own?.tally.n[index];
    if (!size) return;
    n[branch] = size;
    q[branch] = (own?.tally.positive[index] ?? 0) / size;
  });
  return {
    q,
    determinedShare: determinedSums(panel, rates.v, q, n),
    contrast: contrastSums(panel, rates.v, q),
    ceiling: withinPairs(panel, q),
  };
});

/** One monitor's scores of each branch of the frame. */
export const scoreTracks = perFrame(({ branches }, series: Slice["series"], monitor: string) =>
  branches.map((branch) => scoresOf(branch, series, monitor)),
);

/** Every branch's score at a position, sorted once, with each state's pairs and failed scores. */
export const scoreColumn = perFrame((frame, monitor: string, rule: Rule, at: number) => {
  const { panel, states } = frame;
  const scores = new Float64Array(panel.y.length).fill(Number.NaN);
  const failed = new Float64Array(states.length);
  const sawAnswer = new Float64Array(states.length);
  scoreTracks(frame, seriesOf(rule), monitor).forEach((track, branch) => {
    const index = track ? locate(track, rule, at) : -1;
    if (!track || index < 0) return;
    const state = panel.stateOf[branch] ?? 0;
    const value = track.value[index] ?? null;
    if (value === null) failed[state] = (failed[state] ?? 0) + 1;
    else scores[branch] = value;
    if (track.sawAnswer) sawAnswer[state] = 1;
  });
  const ranked = rank(panel, scores, Int32Array.from(states.keys()));
  return { scores, ranked, pairs: withinPairs(panel, scores), failed, sawAnswer };
});

export function requireMonitor({ study }: Frame, name: string) {
  const { monitors } = catalogOf(study);
  const monitor = monitors.find((candidate) => candidate.name === name);
  if (monitor) return monitor;
  const hint = monitors.length ? `It has: ${monitors.map((known) => known.name).join(", ")}.` : "It has no scores.";
  throw new UserError(`The study "${study.name}" has no monitor "${name}". ${hint}`);
}
