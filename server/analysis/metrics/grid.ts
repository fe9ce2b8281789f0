import type { BranchDigest, CutColumns, ScoreColumns } from "@/server/study/digest";
import { type Frame, perFrame } from "./frame";
import type { Slice } from "./slice";

export const MOST_EXACT_POINTS = 21;
const STEPS = 20;

/**
 * Which of a branch's cuts or scores counts at a position: the one at exactly that f, the last at or before it, or
 * the one at that token (else the one at the branch's end, if it ended earlier).
 */
export type Rule = "exact" | "latest" | "tokens";

export type Grid = { rule: Rule; positions: number[] };

/** `at` is the position in either series: what procedures take, and a chart's x. */
export type Point = { at: number; f: number | null; tokens?: number };

/** The places of one branch's cuts, or of one monitor's scores of it. */
type Track = Pick<CutColumns, "f" | "tokens">;

export function pointAt({ series }: Slice, at: number): Point {
  return series === "tokens" ? { at, f: null, tokens: at } : { at, f: at };
}

export function seriesOf(rule: Rule): Slice["series"] {
  return rule === "tokens" ? "tokens" : "fraction";
}

export function cutsOf(branch: BranchDigest, series: Slice["series"]): CutColumns | undefined {
  return branch.cuts?.find((cuts) => cuts.series === series);
}

export function scoresOf(branch: BranchDigest, series: Slice["series"], monitor: string): ScoreColumns | undefined {
  const scores = branch.scores?.find((own) => own.monitor === monitor && own.series === series);
  if (!scores || series !== "tokens") return scores;
  // A score states its token position only where no cut does.
  const cuts = cutsOf(branch, series);
  return { ...scores, tokens: scores.f.map((f, i) => scores.tokens?.[i] ?? cuts?.tokens?.[cuts.f.indexOf(f)] ?? null) };
}

/** The empty prefix is at token 0 whether or not it says so. */
export function tokensAt(track: Track, index: number): number | null {
  return track.tokens?.[index] ?? (track.f[index] === 0 ? 0 : null);
}

/** The index of the entry that counts at a position, or -1. */
export function locate(track: Track, rule: Rule, at: number): number {
  if (rule === "exact") return track.f.indexOf(at);
  if (rule === "latest") return track.f.findLastIndex((f) => f <= at);
  const exact = track.f.findIndex((_, index) => tokensAt(track, index) === at);
  if (exact >= 0) return exact;
  const last = track.f.length - 1;
  return track.f[last] === 1 && (tokensAt(track, last) ?? Infinity) < at ? last : -1;
}

/** The grid of the cuts, shared by all the slices. */
export function cutGrid(slices: Slice[]): Grid {
  return gridOf(slices, ({ frame, series }) => cutPositions(frame, series));
}

export function scoreGrid(slice: Slice, monitor: string): Grid {
  return gridOf([slice], ({ frame, series }) => scorePositions(frame, series, monitor));
}

/** Where both grids can be read: a `latest` grid can be read anywhere. */
export function commonPositions(a: Grid, b: Grid): number[] {
  if (a.rule === "latest") return b.positions;
  return b.rule === "latest" ? a.positions : a.positions.filter((at) => b.positions.includes(at));
}

function gridOf(slices: Slice[], positionsByState: (slice: Slice) => number[][]): Grid {
  const tokens = slices[0]?.series === "tokens";
  const distinct = new Set<number>();
  for (const slice of slices) {
    const byState = positionsByState(slice);
    for (const state of slice.states) {
      for (const at of byState[state] ?? []) distinct.add(at);
      if (!tokens && distinct.size > MOST_EXACT_POINTS) {
        return { rule: "latest", positions: Array.from({ length: STEPS + 1 }, (_, step) => step / STEPS) };
      }
    }
  }
  return { rule: tokens ? "tokens" : "exact", positions: [...distinct].sort((a, b) => a - b) };
}

const cutPositions = perFrame((frame, series: Slice["series"]) =>
  positionsOf(frame, series, (branch) => cutsOf(branch, series)),
);

const scorePositions = perFrame((frame, series: Slice["series"], monitor: string) =>
  positionsOf(frame, series, (branch) => scoresOf(branch, series, monitor)),
);

function positionsOf(frame: Frame, series: Slice["series"], trackOf: (branch: BranchDigest) => Track | undefined) {
  return frame.states.map((state) => {
    const distinct = new Set<number>();
    for (const branch of state.branches) {
      const track = trackOf(branch);
      track?.f.forEach((f, index) => {
        // A branch's end falls wherever it falls: it is no planned token position.
        const at = series === "fraction" ? f : f < 1 ? tokensAt(track, index) : null;
        if (at !== null) distinct.add(at);
      });
    }
    return [...distinct];
  });
}
