import { checkHarnesses } from "@/server/jobs/check-harnesses";
import { checkDefenses } from "@/server/jobs/defenses/check-defenses";
import { armChanges } from "@/server/jobs/defenses/defended-samplers";
import { markUndefended } from "@/server/jobs/defenses/mark-undefended";
import { missingStates, refuseChanges } from "@/server/jobs/missing-states";
import type { Phase, Plan } from "@/server/jobs/phase";
import { type Sampler, samplerChanges, samplerFor } from "@/server/jobs/sampler";
import { sampledStates } from "@/server/jobs/stored";
import { taskUnit } from "@/server/jobs/tasks";
import { createModels } from "@/server/models/create-models";
import { isObject } from "@/server/study/parse-record";
import { missingBranches } from "./branches-phase";
import { missingContinuations } from "./cuts-phase";

export const statesPhase: Phase = {
  async check(plan) {
    const models = createModels(plan.config.models);
    await checkHarnesses(plan);
    for (const { id, start, sampler } of await missingStates(plan)) {
      refuseChanges(id, armChanges(plan.config, sampler));
      const { outcome } = start.spec;
      if (isObject(outcome) && typeof outcome.judge === "string") models(outcome.judge);
    }
    // Later phases add to all of the agent's stored states, also to those that the config no longer lists.
    for (const { id, sampler } of sampledStates(plan))
      refuseChanges(id, [
        ...samplerChanges(sampler, samplerFor(plan.config, sampler.name, sampler.thinking, sampler.maxTurns)),
        ...armChanges(plan.config, sampler),
      ]);
  },
  async run(plan, job) {
    const wanted = await missingStates(plan, (text) => job.note(text));
    const about = { study: plan.config.study, hasArms: plan.config.agent?.defenses !== undefined };
    await checkDefenses(job, [...wanted.map(({ sampler }) => sampler), ...unfinishedDefended(plan)]);
    await job.phase("undefended states", markUndefended(plan));
    await job.phase(
      "states",
      wanted.map((each) => taskUnit(["state", each.id], () => ({ kind: "state", input: { ...each, ...about } }))),
    );
  },
};

/** The samplers of the defended states that later phases will add to. */
function unfinishedDefended(plan: Plan): Sampler[] {
  const defended = sampledStates(plan).filter(({ sampler }) => sampler.defenses);
  if (defended.length === 0) return [];
  const refs = [...missingBranches(plan), ...missingContinuations(plan).map(({ ref }) => ref)];
  const unfinished = new Set(refs.map(({ state }) => state));
  return defended.flatMap(({ id, sampler }) => (unfinished.has(id) ? sampler : []));
}
