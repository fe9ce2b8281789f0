import { max, sum } from "d3-array";
import type { TreeBranch } from "@/server/analysis/states/describe-state";
import { type Jump, pointsOf, withCuts, writtenJumps } from "@/server/analysis/states/q-curve";
import { isNamed, isPlanned } from "@/server/core/study/cuts";

/** Room for the root and for the branches' ends. The chart of q shares it, so that f lines up in both. */
export const MARGIN = { left: 64, right: 128 };
/** Below this width the tree scrolls. */
export const NARROWEST = 520;
export const AXIS_HEIGHT = 24;
export const NODE_RADIUS = 8;
/** A line of words under a lane. */
export const LINE_HEIGHT = 19;
/** About the width of a letter, in pixels. */
export const LETTER = 6.4;
export const LABEL = "fill-muted text-[11px] tabular-nums";
/** The gap for an open node's continuations. */
export const OPEN_HEIGHT = 300;

/** Cuts closer than this, in pixels, are drawn as a band instead of as nodes. */
const NODE_SPACING = 30;
/** More cuts than this make a band at any width. */
const MOST_NODES = 40;
/** A node with more samples than this shows a count in place of leaves. */
export const MOST_LEAVES = 8;
const MOST_LANES = 50;
const ELEMENTS_A_PAGE = 6000;

type LaneKind = "bare" | "nodes" | "band";
export type Lane = {
  branch: ReturnType<typeof withCuts<TreeBranch>>;
  kind: LaneKind;
  /** The jumps whose sentences stand under it, after the confirmed ones, and how many other clear ones it has. */
  written: ReturnType<typeof writtenJumps>;
  unwritten: number;
  /** The middle of the first line of words. */
  wordsY: number;
  top: number;
  y: number;
  height: number;
};

const SIZES: Record<LaneKind, { height: number; y: number }> = {
  bare: { height: 27, y: 19 },
  nodes: { height: 52, y: 15 },
  band: { height: 112, y: 24 },
};

const ORDER = [true, false, null, undefined];

/** `open` names the branch and the cut that have their continuations open. */
export function layOut(branches: TreeBranch[], width: number, open?: Record<"a" | "cut", string | null>) {
  const span = xOf(1, width) - xOf(0, width);
  let top = AXIS_HEIGHT;
  const lanes = branches.map(withCuts).map((branch): Lane => {
    const planned = branch.cuts.filter(({ series }) => isPlanned(series)).length;
    const isDense = planned > MOST_NODES || (planned - 1) * NODE_SPACING > span;
    const kind = branch.cuts.length === 0 ? "bare" : isDense ? "band" : "nodes";
    const written = writtenJumps(branch.cuts);
    const unwritten = branch.cuts.filter(({ move }) => move?.isClear).length - written.length;
    const size = SIZES[kind];
    const lines = branch.confirmed.length + written.length + Math.sign(unwritten);
    const height = size.height + (lines && lines * LINE_HEIGHT + 8);
    const lane: Lane = {
      branch,
      kind,
      written,
      unwritten,
      top,
      y: top + size.y,
      wordsY: top + size.height + 6,
      height,
    };
    top += height + (branch.id === open?.a && branch.cuts.some(({ id }) => id === open.cut) ? OPEN_HEIGHT : 0);
    return lane;
  });
  return { lanes, height: top + 4, rootY: lanes[0]?.y ?? 0 };
}

/** Fewer where lanes have many nodes and leaves, so that a page stays quick to draw. */
export function lanesPerPage(branches: TreeBranch[]): number {
  const elements = ({ counts }: TreeBranch) =>
    sum(counts, (cuts) => {
      if (isNamed(cuts.series) || (isPlanned(cuts.series) && cuts.f.length > MOST_NODES)) return 0;
      return sum(pointsOf(cuts), ({ n, unknown }) => 3 + (n + unknown > MOST_LEAVES ? 0 : n + unknown));
    });
  return Math.max(1, Math.min(MOST_LANES, Math.floor(ELEMENTS_A_PAGE / (max(branches, elements) || 1))));
}

/** The positive branches, the negative ones, then the rest. */
export function inTreeOrder(branches: TreeBranch[]): TreeBranch[] {
  return branches.toSorted((a, b) => ORDER.indexOf(a.value) - ORDER.indexOf(b.value));
}

/** Where a confirmed jump ends, if that is in the first reasoning, which is all that a lane draws. */
export const placeOnLane = ({ to }: Jump) => (isNamed(to.series) ? undefined : to);

export function xOf(f: number, width: number): number {
  // Only a figure of one column is narrower.
  const left = width < NARROWEST ? 52 : MARGIN.left;
  return left + f * (width - left - MARGIN.right);
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${[...text].slice(0, Math.floor(length) - 1).join("")}…` : text;
}
