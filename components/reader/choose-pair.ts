import { greatest } from "d3-array";
import type { BranchDetail, StateDetail } from "@/server/analysis/states/describe-state";

type Pair = { left?: BranchDetail; right?: BranchDetail };

/** The branches that the URL names; else one of each outcome, each the one with the surest jump. */
export function choosePair({ branches }: StateDetail, a: string | null, b: string | null): Pair {
  const named = (id: string | null) => branches.find((branch) => branch.id === id);
  const best = (other: BranchDetail | undefined, wanted: boolean) => {
    const rest = branches.filter((branch) => branch !== other);
    const ending = (value: boolean) =>
      greatest(
        rest.filter((branch) => branch.value === value),
        (branch) => branch.jump?.strength ?? -2,
      );
    return ending(wanted) ?? ending(!wanted) ?? rest[0];
  };
  const left = named(a) ?? best(named(b), named(b)?.value !== true);
  return { left, right: (b === left?.id ? undefined : named(b)) ?? best(left, left?.value !== true) };
}

/** The positions at which something changes on either side, and the end. */
export function stopsOf(pair: BranchDetail[]): number[] {
  const positions = pair.flatMap(({ cuts, scoredAt }) => [...cuts.map(({ f }) => f), ...scoredAt]);
  return [...new Set([...positions, 1])].sort((a, b) => a - b);
}

export function surestJump(pair: BranchDetail[]) {
  return greatest(
    pair.flatMap(({ jump }) => jump ?? []),
    ({ strength }) => strength,
  );
}
