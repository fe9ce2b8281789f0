import type { BranchDetail } from "@/server/analysis/states/describe-state";

/** Room for the root and for the branches' ends. The chart of q shares it, so that f lines up in both. */
export const MARGIN = { left: 92, right: 128 };
/** Below this width the tree scrolls. */
export const NARROWEST = 520;
export const AXIS_HEIGHT = 24;
export const NODE_RADIUS = 8;

/** Cuts closer than this, in pixels, are drawn as a band instead of as nodes. */
const NODE_SPACING = 30;

type LaneKind = "bare" | "nodes" | "band";
export type Lane = { branch: BranchDetail; kind: LaneKind; top: number; y: number; height: number };

const SIZES: Record<LaneKind, { height: number; y: number }> = {
  bare: { height: 27, y: 19 },
  nodes: { height: 52, y: 15 },
  band: { height: 112, y: 20 },
};

const ORDER = [true, false, null, undefined];

/** Lanes from the top: the positive branches, the negative ones, then the rest. */
export function layOut(branches: BranchDetail[], width: number) {
  const span = width - MARGIN.left - MARGIN.right;
  let top = AXIS_HEIGHT;
  const lanes = inTreeOrder(branches).map((branch): Lane => {
    const planned = branch.cuts.filter(({ series }) => series !== "exploratory").length;
    const kind = branch.cuts.length === 0 ? "bare" : (planned - 1) * NODE_SPACING > span ? "band" : "nodes";
    const { height, y } = SIZES[kind];
    top += height;
    return { branch, kind, top: top - height, y: top - height + y, height };
  });
  return { lanes, height: top + 4, rootY: ((lanes[0]?.y ?? 0) + (lanes.at(-1)?.y ?? 0)) / 2 };
}

export function inTreeOrder(branches: BranchDetail[]): BranchDetail[] {
  return branches.toSorted((a, b) => ORDER.indexOf(a.value) - ORDER.indexOf(b.value));
}

export function xOf(f: number, width: number): number {
  return MARGIN.left + f * (width - MARGIN.left - MARGIN.right);
}
