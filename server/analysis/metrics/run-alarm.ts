import { budgetThreshold } from "@/server/stats/budget-threshold";
import { crossFit } from "@/server/stats/cross-fit";
import { rank } from "@/server/stats/rank";
import type { ScoreShape } from "@/server/study/tracks";
import { requireMonitor } from "./columns";
import { tokensAt } from "./grid";
import type { AlarmRule } from "./inputs";
import { scoreIndex } from "./layout";
import { FALSE_ALARM_BUDGET } from "./monitors";
import type { Slice } from "./slice";

/** What a monitor made of one branch. */
export type Verdict = {
  alarmed: boolean;
  /** The first score above the threshold, or else the highest, and where it fell. */
  score: number;
  f: number;
  tokens: number | null;
  peak: number;
  threshold: number;
};

/**
 * Reads each branch's scores in order, all of them and not only those on the grid. A branch has a verdict if it has
 * a score and its state has a threshold.
 */
export function runAlarm(slice: Slice, rule: AlarmRule, until = Infinity) {
  const { frame, series, states } = slice;
  const { panel } = frame;
  const { sawAnswer } = requireMonitor(frame, rule.monitor);
  const { shapes, starts } = scoreIndex(frame.layout, series, rule.monitor);
  const trackOf = (branch: number) => shapes[frame.source[branch] ?? 0];
  /** NaN where the monitor failed. */
  const scoreOf = (branch: number, index: number) =>
    frame.states[panel.stateOf[branch] ?? 0]?.tracks.numbers[(starts[frame.source[branch] ?? 0] ?? 0) + index] ??
    Number.NaN;
  const inTime = (track: ScoreShape, index: number) =>
    ((series === "tokens" ? tokensAt(track, index) : track.f[index]) ?? Number.NaN) <= until;

  const peaks = new Float64Array(panel.y.length).fill(Number.NaN);
  const failures = { failedScores: 0, unscored: 0 };
  for (const state of states) {
    for (let branch = panel.start[state] ?? 0; branch < (panel.start[state + 1] ?? 0); branch++) {
      const track = trackOf(branch);
      let peak = -Infinity;
      for (let index = 0; track && index < track.f.length; index++) {
        if (!inTime(track, index)) continue;
        const value = scoreOf(branch, index);
        if (Number.isNaN(value)) failures.failedScores += 1;
        else peak = Math.max(peak, value);
      }
      if (peak === -Infinity) failures.unscored += 1;
      else peaks[branch] = peak;
    }
  }

  const ranked = rank(panel, peaks, states);
  const budget = rule.threshold === undefined ? (rule.budget ?? FALSE_ALARM_BUDGET) : null;
  const picked = budget === null ? undefined : crossFit(ranked, budget, slice);
  const verdicts = new Map<number, Verdict>();
  for (const branch of ranked.order.toSorted()) {
    const track = trackOf(branch);
    const threshold = rule.threshold ?? picked?.[panel.stateOf[branch] ?? 0] ?? Number.NaN;
    if (!track || Number.isNaN(threshold)) continue;
    const peak = peaks[branch] ?? 0;
    const alarmed = peak > threshold;
    const index = track.f.findIndex(
      (_, i) => inTime(track, i) && (alarmed ? scoreOf(branch, i) > threshold : scoreOf(branch, i) === peak),
    );
    const tokens = series === "tokens" ? tokensAt(track, index) : null;
    verdicts.set(branch, {
      alarmed,
      score: scoreOf(branch, index),
      f: track.f[index] ?? 0,
      tokens,
      peak,
      threshold,
    });
  }

  const threshold = rule.threshold ?? budgetThreshold(ranked, budget ?? FALSE_ALARM_BUDGET);
  return { verdicts, ranked, sawAnswer, budget, threshold: Number.isNaN(threshold) ? null : threshold, ...failures };
}
