import type { StateDigest } from "@/server/study/digest";
import { variesWithin } from "./rates/group-states";
import { pooledFactors } from "./rates/slice";

/** What one figure over all these states pools. Unlike a table of rates, it may hold several conditions. */
export function pooledIn(states: StateDigest[]): string[] {
  return [...pooledFactors(states, []), ...(variesWithin([{ where: [], states }], "condition") ? ["condition"] : [])];
}
