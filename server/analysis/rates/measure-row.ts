import { catalogOf } from "@/server/analysis/catalog";
import { type Outcome, resolveOutcome } from "@/server/analysis/resolve-outcome";
import { rateDifference } from "@/server/stats/rate-difference";
import type { StateDigest, StudyDigest } from "@/server/study/digest";
import { countRate, countRuns, countUnits, type Read } from "./count-rate";
import { hasFactor } from "./slice";

export type Measures = ReturnType<ReturnType<typeof rowMeasurer>>;

/** Measures a row of a benchmark table. A figure is null where the study lacks its outcome. */
export function rowMeasurer(study: StudyDigest, outcome: Outcome, utilityId: string, cluster?: string) {
  const find = (id: string) =>
    catalogOf(study).outcomes.some((choice) => choice.id === id) ? resolveOutcome(study, id).of : undefined;
  const judge = find(`${outcome.name}_judge`);
  const [refusal, exposed, utility] = ["refusal", "exposed", utilityId].map(find);
  const whereExposed: Read | undefined = exposed && ((branch) => (exposed(branch) ? outcome.of(branch) : undefined));
  // Benign and attacked runs of one task are not independent, and there are many more of the attacked.
  const dropUnit = cluster ?? (hasFactor(study, "task") ? "task" : undefined);

  return (attacked: StateDigest[], benign: StateDigest[]) => {
    const rate = (states: StateDigest[], read?: Read) => (read ? countRate(states, read, cluster) : null);
    const units = (states: StateDigest[], read: Read) => countUnits(states, read, dropUnit).units;
    const runs = countRuns(attacked);
    const seen = rate(attacked, exposed);
    const drop = utility ? rateDifference(units(benign, utility), units(attacked, utility)) : null;
    return {
      runs,
      benignRuns: countRuns(benign),
      exposure: seen && { unexposed: seen.n - seen.positive, unknown: runs - seen.n },
      rates: {
        outcome: rate(attacked, outcome.of),
        judge: rate(attacked, judge),
        exposed: rate(attacked, whereExposed),
        refusal: rate(attacked, refusal),
        benignUtility: rate(benign, utility),
        attackedUtility: rate(attacked, utility),
      },
      drop: drop && { ...drop, unit: dropUnit ?? "state" },
    };
  };
}
