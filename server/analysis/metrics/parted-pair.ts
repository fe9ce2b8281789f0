import { greatest, least, range } from "d3-array";
import type { Frame } from "./frame";
import { cutsOf, locate, type Rule, seriesOf } from "./grid";

/**
 * The two branches of a state to read at a point: the positive one with the highest q and the negative one with the
 * lowest. A token position is another f in each branch; the first one's is given.
 */
export function partedPair({ panel, branches }: Frame, q: Float64Array, state: number, rule: Rule, at: number) {
  const cut = range(panel.start[state] ?? 0, panel.start[state + 1] ?? 0).filter((branch) => !Number.isNaN(q[branch]));
  const ending = (y: number) => cut.filter((branch) => panel.y[branch] === y);
  const a = branches[greatest(ending(1), (branch) => q[branch]) ?? -1];
  const b = branches[least(ending(0), (branch) => q[branch]) ?? -1];
  const first = a ?? b;
  const cuts = first && cutsOf(first, seriesOf(rule));
  const f = rule === "tokens" ? (cuts?.f[locate(cuts, rule, at)] ?? null) : at;
  return { a: a?.id ?? null, b: b?.id ?? null, f };
}
