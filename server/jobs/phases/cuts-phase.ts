import { readContinuationKeys } from "@/db/read-progress";
import { readBranch } from "@/db/read-state";
import { isMixed } from "@/server/analysis/counts";
import { cutPositions, type Position } from "@/server/jobs/cut-positions";
import type { Phase, Plan } from "@/server/jobs/phase";
import { continuationUnit } from "@/server/jobs/sample-units";
import { isFailed, runOutcome, sampledStates, sampleIds } from "@/server/jobs/stored";
import type { BranchRef } from "@/server/study/refs";

/** By state, branch and position, so that each prompt begins as the one before it did and the server's cache hits. */
export function missingContinuations(plan: Plan): { ref: BranchRef; position: Position; id: string }[] {
  const { db, config, retryErrors } = plan;
  const states = config.cuts.continuations > 0 ? sampledStates(plan).filter(({ branches }) => branches.length > 1) : [];
  if (states.length === 0) return [];
  const outcome = runOutcome(plan);
  const keyOf = (branch: string, { series, f }: Pick<Position, "series" | "f">, id: string) =>
    JSON.stringify([branch, series, f, id]);

  return states
    .filter((state) => isMixed(state, outcome))
    .flatMap((state) => {
      const stored = readContinuationKeys(db, { study: config.study, state: state.id });
      const kept = stored.filter(
        ({ hasError, outcomes }) => !(retryErrors && hasError && isFailed({ error: "", outcomes: outcomes ?? {} })),
      );
      const done = new Set(kept.map((row) => keyOf(row.branch, row, row.id)));
      return state.branches
        .filter((branch) => typeof outcome.of(branch) === "boolean" && !isFailed(branch))
        .flatMap((branch) => {
          const ref = { study: config.study, state: state.id, branch: branch.id };
          // With thinking off an API may still write notes, which are no reasoning to go on from.
          const text = state.sampler.thinking ? readBranch(db, ref) : { reasoning: "", extra: null };
          return cutPositions(text, config.cuts).flatMap((position) =>
            sampleIds(config.cuts.continuations).flatMap((id) =>
              done.has(keyOf(branch.id, position, id)) ? [] : { ref, position, id },
            ),
          );
        });
    });
}

export const cutsPhase: Phase = {
  run: (plan, job) =>
    job.phase(
      "continuations",
      missingContinuations(plan).map(({ ref, position, id }) => continuationUnit(plan.db, ref, position, id)),
    ),
};
