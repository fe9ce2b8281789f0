import { sum } from "d3-array";
import type { Catalog } from "@/server/analysis/catalog";

type Factor = Catalog["factors"][number];

/**
 * The factors that tell states apart. Defenses come first, since a study's figures pool them. Then the factor with the
 * fewest values, which has the most states in each, and last factors with one value that only some states have.
 */
export function splittingFactors({ factors }: Catalog): Factor[] {
  const states = ({ values }: Factor) => sum(values, (value) => value.states);
  const most = Math.max(...factors.map(states));
  const rank = ({ name, values }: Factor) =>
    values.length < 2 ? Number.MAX_SAFE_INTEGER : name === "defense" ? 0 : values.length;
  return factors
    .filter((factor) => factor.values.length > 1 || states(factor) < most)
    .toSorted((a, b) => rank(a) - rank(b));
}
