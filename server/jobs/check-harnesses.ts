import { readState } from "@/db/read-state";
import { checkContract, checkHarness } from "@/server/agent/harnesses/check-harness";
import { harnessName, harnessSchema } from "@/server/agent/harnesses/harness-config";
import { isReplayable } from "@/server/environments";
import { readSpec } from "@/server/environments/terminal/read-spec";
import { requireModelConfig } from "@/server/models/model-config";
import { UserError } from "@/server/study/user-error";
import type { Plan } from "./phase";
import { missingBranches } from "./phases/branches-phase";
import { startsOf } from "./starts";

/** Refuses a command harness that could not run, or not as the config asks. */
export async function checkHarnesses(plan: Plan): Promise<void> {
  const { agent, models, cuts, states } = plan.config;
  const starts = states.some(({ kind }) => kind === "terminal") ? (await startsOf(plan)).starts : [];
  refuseUnnamed(plan, new Set(starts.map(({ spec }) => JSON.stringify(spec.harness))));
  const checked = new Set<string>();
  for (const { spec, at } of starts) {
    const harness = harnessSchema.safeParse(spec.harness).data;
    if (!harness) continue;
    checkContract(harness, readSpec(spec).task);
    const name = harnessName(harness);
    if (at !== "start" || cuts.continuations > 0)
      throw new UserError(`The harness ${name} can only run whole episodes. Set "at: start" and "cuts: false".`);
    if (checked.size === checked.add(name).size) continue;
    for (const model of agent?.model ?? []) checkHarness(harness, requireModelConfig(models, model));
  }
}

/** A harness mounts folders of the host. A stored state may have been imported, so only the config can ask for that. */
function refuseUnnamed(plan: Plan, named: Set<string>): void {
  for (const state of new Set(missingBranches(plan).map((ref) => ref.state))) {
    const { environment } = readState(plan.db, { study: plan.config.study, state });
    if (isReplayable(environment) && environment.harness && !named.has(JSON.stringify(environment.harness)))
      throw new UserError(
        `The state "${state}" runs under a harness that the config does not name. Name it, or use a new study.`,
      );
  }
}
