import { checkContract, checkHarness } from "@/server/agent/harnesses/check-harness";
import { harnessName, harnessSchema } from "@/server/agent/harnesses/harness-config";
import { readSpec } from "@/server/environments/terminal/read-spec";
import { requireModelConfig } from "@/server/models/model-config";
import { UserError } from "@/server/study/user-error";
import type { Plan } from "./phase";
import { startsOf } from "./starts";

/** Refuses a command harness that could not run, or not as the config asks. */
export async function checkHarnesses(plan: Plan): Promise<void> {
  const { agent, models, cuts, states } = plan.config;
  if (!states.some(({ kind }) => kind === "terminal")) return;
  const checked = new Set<string>();
  for (const { spec, at } of await startsOf(plan, () => {})) {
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
