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

export type Wanted = { id: string; start: Start; sampler: Sampler };

/** Holds the episodes that were run up to their injection. They were stopped there, so they are no one's branches. */
const originsOf = (study: string) => `${study}-origins`;

/** The states that the config asks for and the study lacks. A stored state that the config would change is an error. */
export async function missingStates(plan: Plan, note: (text: string) => void = () => {}): Promise<Wanted[]> {
  const { db, config, retryErrors } = plan;
  const [samplers, arms] = [samplersOf(config), armsOf(config)];
  const origins = findStudy(db, originsOf(config.study)) ? loadDigest(db, originsOf(config.study)).states : [];
  const leadIns = new Map(origins.map(({ id, branches }) => [id, branches[0]]));

  const wanted = (await startsOf(plan, note)).flatMap((start) =>
    samplersFor(start, samplers, arms, note).map((sampler) => {
      const arm = sampler.defenses ? `/${armName(sampler.defenses)}` : "";
      const id = `${start.id}/${sampler.name}${sampler.thinking ? "" : "/no-thinking"}${arm}`;
      const { individual } = environmentOf(start.spec.kind);
      const spec = start.at !== "fork" && individual?.(start.spec, seedOf(config.seed, config.study, id));
      return { id, start: spec ? { ...start, spec } : start, sampler };
    }),
  );
  return wanted.filter(({ id, start, sampler }) => {
    const stored = findStateRow(db, { study: config.study, state: id });
    const leadIn = leadIns.get(id);
    if (!stored)
      return (
        !leadIn ||
        leadIn.stopReason === "forked" ||
        leadIn.outcomes.exposed === true ||
        (retryErrors && leadIn.error !== undefined)
      );

    const before = storedSampler(stored);
    const changes = before
      ? [...samplerChanges(before, sampler), ...defenseChanges(before.defenses, sampler.defenses)]
      : ["it was imported"];
    if (!isDeepStrictEqual(stored.environment, JSON.parse(JSON.stringify(start.spec))))
      changes.push("its prompt, outcome or environment differs");
    refuseChanges(id, changes);
    return retryErrors && defenseFailure(stored.context ?? []) !== undefined;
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

async function makeState(
  { config }: Plan,
  { id, start, sampler }: Wanted,
  world: World,
  tools: UnitTools,
  note: (text: string) => void,
): Promise<UnitResult> {
  const injections = start.at === "fork" ? start.injections : world.injections;
  const { thinking, maxTurns, defenses } = sampler;
  const { models, seed } = tools;
  const factors = {
    model: sampler.name,
    thinking: thinking ? "on" : "off",
    ...start.factors,
    ...((defenses || config.agent?.defenses || start.spec.kind === "terminal") && { defense: armName(defenses) }),
  };
  const described = { type: "state", id, factors, injections, environment: start.spec } as const;
  const state = async (context: Message[], origin?: Origin): Promise<RecordOf<"state">> => ({
    ...described,
    context,
    origin,
    extra: { sampler, ...world.provenance, world: origin && (await world.save?.()) },
  });
  // If a defense fails here, the state is stored all the same, so that its samples count as unknown.
  const { prepare } = defender(sampler.inheritsDefenses ? undefined : defenses, { world, models, seed });
  const stateAt = async (context: Message[], origin?: Origin): Promise<UnitResult> => ({
    records: [await state(context, origin)],
    error: defenseFailure(context),
  });

  if (start.at === "fork") {
    try {
      await replay(world, start.context);
      return await stateAt(await prepare(start.context), start.origin);
    } catch (error) {
      if (!(error instanceof EnvironmentError)) throw error;
      return { records: [], error: `${start.id} was not forked. ${error.message}` };
    }
  }
  // Stopping only where the model saw the text would leave a filter with no states but its misses.
  const until = (messages: Message[]) => isExposed(messages.map(asUndefended), injections);
  const opening = await prepare(world.opening);
  if (start.at === "start" || world.endsAtFirstReply || injections.length === 0 || until(opening))
    return stateAt(opening);

  const {
    stopReason,
    prompt: _,
    ...leadIn
  } = await runEpisode({
    world,
    model: models(sampler.name),
    models,
    context: opening,
    defenses,
    spent: () => tools.usage().cost,
    thinking,
    maxTurns,
    seed,
    until,
  });
  const elsewhere: UnitResult["elsewhere"] = {
    study: originsOf(config.study),
    records: [
      { ...described, context: opening },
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
  const context = joinEpisode(opening, leadIn);
  return {
    records: [await state(context, { study: elsewhere.study, state: id, branch: "1", message: context.length - 1 })],
    elsewhere,
  };
}
