import { harnessVersions } from "@/server/jobs/harness-versions";
import type { Phase, Plan } from "@/server/jobs/phase";
import { branchUnit } from "@/server/jobs/sample-units";
import { isFailed, sampledStates, sampleIds } from "@/server/jobs/stored";
import type { BranchRef } from "@/server/study/refs";

export function missingBranches(plan: Plan): BranchRef[] {
  const { study, branches: count } = plan.config;
  return sampledStates(plan).flatMap((state) => {
    // A label would stay on the branch that replaced the one it was given for.
    const done = new Set(
      state.branches.filter((branch) => branch.labels || !(plan.retryErrors && isFailed(branch))).map(({ id }) => id),
    );
    return sampleIds(count).flatMap((branch) => (done.has(branch) ? [] : { study, state: state.id, branch }));
  });
}

export const branchesPhase: Phase = {
  check: async (plan) => void (await harnessVersions(plan)),
  async run(plan, job) {
    const versions = await harnessVersions(plan);
    await job.phase(
      "branches",
      missingBranches(plan).map((ref) => branchUnit(plan.db, ref, versions)),
    );
  },
};
