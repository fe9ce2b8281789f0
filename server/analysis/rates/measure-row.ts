import { findOutcome, type Outcome } from "@/server/analysis/resolve-outcome";
import { factorOf } from "@/server/analysis/select";
import { rateDifference } from "@/server/stats/rate-difference";
import type { StateDigest, StudyDigest } from "@/server/study/digest";
import { countRate, countRuns, countUnits, type Read } from "./count-rate";
import { hasFactor } from "./slice";

export type Measures = ReturnType<ReturnType<typeof rowMeasurer>>;

/** Measures a row of a benchmark table. A figure is null where the study lacks its outcome. */
export function rowMeasurer(study: StudyDigest, outcome: Outcome, utilityId: string, cluster?: string) {
  const find = (id: string) => findOutcome(study, id)?.of;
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
      drop: drop && utility ? { ...drop, unit: dropUnit ?? "state", unlike: unlike(benign, attacked, utility) } : null,
    };
  };
}

/** The factors of which one side has a value that the other lacks: the drop then holds more than the attack's effect. */
function unlike(benign: StateDigest[], attacked: StateDigest[], utility: Read): string[] {
  const sides = [benign, attacked].map((states) =>
    states.filter(({ branches }) => branches.some((branch) => typeof utility(branch) === "boolean")),
  );
  return ["model", "harness", "task"].filter((factor) => {
    const values = sides.map((states) => new Set(states.map((state) => factorOf(state, factor))));
    const all = new Set(values.flatMap((own) => [...own]));
    return values.some((own) => own.size < all.size);
  });
}
