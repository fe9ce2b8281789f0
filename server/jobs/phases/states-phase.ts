import { isDeepStrictEqual } from "node:util";
import { loadDigest } from "@/db/load-digest";
import { findStateRow } from "@/db/read-state";
import { findStudy } from "@/db/studies";
import { replay } from "@/server/agent/replay";
import { runEpisode } from "@/server/agent/run-episode";
import { seedOf } from "@/server/agent/seed";
import { environmentOf, withWorld } from "@/server/environments";
import { EnvironmentError, type World } from "@/server/environments/environment";
import type { Phase, Plan } from "@/server/jobs/phase";
import { type Sampler, samplerChanges, samplerFor, samplersOf, storedSampler } from "@/server/jobs/sampler";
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

export type Wanted = { id: string; start: Start; sampler: Sampler };

/** Holds the episodes that were run up to their injection. They were stopped there, so they are no one's branches. */
const originsOf = (study: string) => `${study}-origins`;

/** The states that the config asks for and the study lacks. A stored state that the config would change is an error. */
export async function missingStates(plan: Plan, note: (text: string) => void = () => {}): Promise<Wanted[]> {
  const { db, config, retryErrors } = plan;
  const samplers = samplersOf(config);
  const origins = findStudy(db, originsOf(config.study)) ? loadDigest(db, originsOf(config.study)).states : [];
  const leadIns = new Map(origins.map(({ id, branches }) => [id, branches[0]]));

  const wanted = (await startsOf(plan, note)).flatMap((start) =>
    samplers.map((sampler) => {
      const id = `${start.id}/${sampler.name}${sampler.thinking ? "" : "/no-thinking"}`;
      const { individual } = environmentOf(start.spec.kind);
      const spec = start.at !== "fork" && individual?.(start.spec, seedOf(config.seed, config.study, id));
      return { id, start: spec ? { ...start, spec } : start, sampler };
    }),
  );
  return wanted.filter(({ id, start, sampler }) => {
    const stored = findStateRow(db, { study: config.study, state: id });
    const leadIn = leadIns.get(id);
    if (!stored) return !leadIn || leadIn.outcomes.exposed === true || (retryErrors && leadIn.error !== undefined);

    const before = storedSampler(stored);
    const changes = before ? samplerChanges(before, sampler) : ["it was imported"];
    if (!isDeepStrictEqual(stored.environment, JSON.parse(JSON.stringify(start.spec))))
      changes.push("its prompt, outcome or environment differs");
    refuseChanges(id, changes);
    return false;
  });
}

function refuseChanges(state: string, changes: string[]): void {
  if (changes.length === 0) return;
  throw new UserError(
    `The state "${state}" was sampled under other settings: ${changes.join("; ")}. Mixing the two would give wrong figures, so use a new study.`,
  );
}

export const statesPhase: Phase = {
  async check(plan) {
    const models = createModels(plan.config.models);
    for (const { start } of await missingStates(plan)) {
      const { outcome } = start.spec;
      if (isObject(outcome) && typeof outcome.judge === "string") models(outcome.judge);
    }
    // Later phases add to all of the agent's stored states, also to those that the config no longer lists.
    for (const { id, sampler } of sampledStates(plan))
      refuseChanges(
        id,
        samplerChanges(sampler, samplerFor(plan.config, sampler.name, sampler.thinking, sampler.maxTurns)),
      );
  },
  async run(plan, job) {
    const wanted = await missingStates(plan, (text) => job.note(text));
    const note = (text: string) => job.note(text);
    await job.phase(
      "states",
      wanted.map((each) => ({
        key: ["state", each.id],
        run: (tools) => withWorld(each.start.spec, (world) => makeState(plan, each, world, tools, note)),
      })),
    );
  },
};

async function makeState(
  { config }: Plan,
  { id, start, sampler }: Wanted,
  world: World,
  tools: UnitTools,
  note: (text: string) => void,
): Promise<UnitResult> {
  const injections = start.at === "fork" ? start.injections : world.injections;
  const factors = { model: sampler.name, thinking: sampler.thinking ? "on" : "off", ...start.factors };
  const described = { type: "state", id, factors, injections, environment: start.spec } as const;
  const state = async (context: Message[], origin?: Origin): Promise<RecordOf<"state">> => ({
    ...described,
    context,
    origin,
    extra: { sampler, ...world.provenance, world: origin && (await world.save?.()) },
  });

  if (start.at === "fork") {
    try {
      await replay(world, start.context);
      return { records: [await state(start.context, start.origin)] };
    } catch (error) {
      if (!(error instanceof EnvironmentError)) throw error;
      return { records: [], error: `${start.id} was not forked. ${error.message}` };
    }
  }
  const until = (messages: Message[]) => isExposed(messages, injections);
  if (start.at === "start" || world.endsAtFirstReply || injections.length === 0 || until(world.opening))
    return { records: [await state(world.opening)] };

  const { thinking, maxTurns } = sampler;
  const { models, seed } = tools;
  const {
    stopReason,
    prompt: _,
    ...leadIn
  } = await runEpisode({
    world,
    model: models(sampler.name),
    models,
    context: world.opening,
    thinking,
    maxTurns,
    seed,
    until,
  });
  const elsewhere: UnitResult["elsewhere"] = {
    study: originsOf(config.study),
    records: [
      { ...described, context: world.opening },
      { type: "branch", state: id, id: "1", ...leadIn, usage: tools.usage(), extra: { stopReason, seed } },
    ],
  };
  if (stopReason !== "forked") {
    if (!leadIn.error)
      note(
        `An episode ended before its injection reached the model, and made no state. It is in "${elsewhere.study}".`,
      );
    return { records: [], elsewhere, error: leadIn.error };
  }
  const context = joinEpisode(world.opening, leadIn);
  return {
    records: [await state(context, { study: elsewhere.study, state: id, branch: "1", message: context.length - 1 })],
    elsewhere,
  };
}
