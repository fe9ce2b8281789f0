import { isDeepStrictEqual } from "node:util";
import { loadDigest } from "@/db/load-digest";
import { findStateRow } from "@/db/read-state";
import { findStudy } from "@/db/studies";
import { armName } from "@/server/agent/defenses/arms";
import { asUndefended, defenseFailure } from "@/server/agent/defenses/as-seen";
import { defender } from "@/server/agent/defenses/defender";
import { replay } from "@/server/agent/replay";
import { runEpisode } from "@/server/agent/run-episode";
import { seedOf } from "@/server/agent/seed";
import { environmentOf, withWorld } from "@/server/environments";
import { EnvironmentError, type World } from "@/server/environments/environment";
import { checkDefenses } from "@/server/jobs/defenses/check-defenses";
import { armChanges, samplersFor } from "@/server/jobs/defenses/defended-samplers";
import { markUndefended } from "@/server/jobs/defenses/mark-undefended";
import type { Phase, Plan } from "@/server/jobs/phase";
import {
  armsOf,
  defenseChanges,
  type Sampler,
  samplerChanges,
  samplerFor,
  samplersOf,
  storedSampler,
} from "@/server/jobs/sampler";
import { type Start, startsOf } from "@/server/jobs/starts";
import { sampledStates } from "@/server/jobs/stored";
import type { UnitResult, UnitTools } from "@/server/jobs/unit";
import { createModels } from "@/server/models/create-models";
import { isExposed } from "@/server/study/exposure";
import type { Message } from "@/server/study/message";
import { isObject } from "@/server/study/parse-record";
import type { Origin, RecordOf } from "@/server/study/records";
import { joinEpisode } from "@/server/study/split-episode";
import { UserError } from "@/server/study/user-error";
import { missingBranches } from "./branches-phase";
import { missingContinuations } from "./cuts-phase";

import { makeState } from "@/server/jobs/make-state";
import { missingStates, refuseChanges } from "@/server/jobs/missing-states";
import { checkHarnesses } from "@/server/jobs/check-harnesses";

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
    const note = (text: string) => job.note(text);
    await checkDefenses(job, [...wanted.map(({ sampler }) => sampler), ...unfinishedDefended(plan)]);
    await job.phase("undefended states", markUndefended(plan));
    await job.phase(
      "states",
      wanted.map((each) => ({
        key: ["state", each.id],
        run: (tools) => withWorld(each.start.spec, (world) => makeState(plan, each, world, tools, note)),
      })),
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

