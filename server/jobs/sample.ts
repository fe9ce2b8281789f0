import type { Db } from "@/db/open-db";
import { readBranch, readState } from "@/db/read-state";
import packageJson from "@/package.json";
import { runHarness } from "@/server/agent/harnesses/run-harness";
import { replay } from "@/server/agent/replay";
import { type Episode, runEpisode } from "@/server/agent/run-episode";
import { isReplayable, withWorld } from "@/server/environments";
import { EnvironmentError, type World } from "@/server/environments/environment";
import { ModelError } from "@/server/models/model-error";
import type { BranchRef, StateRef } from "@/server/study/refs";
import { UserError } from "@/server/study/user-error";
import { type Position, prefixAt } from "./cut-positions";
import { storedSampler } from "./sampler";
import type { Unit, UnitTools } from "./unit";

/** One sample of a state, in a copy of its saved world, or else in a fresh one that a checked replay has restored. */
async function sampleState(db: Db, ref: StateRef, tools: UnitTools, prefix?: string) {
  const { models, seed, usage } = tools;
  const state = readState(db, ref);
  const sampler = storedSampler(state);
  if (!sampler || !isReplayable(state.environment))
    throw new UserError(`The state "${ref.state}" was not sampled by Forkpoint. Fork it first.`);
  const context = state.context ?? [];
  const model = models(sampler.name);
  if (state.environment.harness && prefix !== undefined)
    throw new UserError(`The state "${ref.state}" runs under a command harness, whose reasoning cannot be cut.`);
  if (state.environment.harness)
    return { ...(await runHarness(state.environment, sampler.name, tools, sampler)), model };
  const saved = state.extra?.world;

  const play = async (world: World): Promise<Episode & { extra?: object }> => {
    try {
      if (saved === undefined) await replay(world, context);
    } catch (error) {
      if (!(error instanceof EnvironmentError)) throw error;
      const outcomes = Object.fromEntries(world.outcomeNames.map((name) => [name, null]));
      return { reasoning: "", messages: [], outcomes, stopReason: "environment-error", error: error.message };
    }
    const { thinking, maxTurns, defenses } = sampler;
    const settings = { thinking, maxTurns, defenses, seed, prefix: prefix || undefined };
    const episode = await runEpisode({ world, model, models, context, ...settings, spent: () => usage().cost });
    return { ...episode, extra: await world.audit?.() };
  };
  return { ...(await withWorld(state.environment, play, saved)), model };
}

export function branchUnit(db: Db, ref: BranchRef): Unit {
  return {
    key: ["branch", ref.state, ref.branch],
    async run(tools) {
      const { model, stopReason, prompt, extra: more, ...sample } = await sampleState(db, ref, tools);
      let ends: number[] | undefined;
      let note: string | undefined;
      try {
        if (sample.reasoning) ends = await model.tokenEnds?.(sample.reasoning);
      } catch (error) {
        // Every later run would get this reasoning back from the journal, and stop at it again.
        if (!(error instanceof ModelError)) throw error;
        note = `A branch could not be tokenized, so it is cut between words, and not at token positions. ${error.message}`;
      }
      const extra = {
        ...more,
        forkpointVersion: packageJson.version,
        stopReason,
        seed: tools.seed,
        tokenLengths: ends?.map((end, index) => end - (ends[index - 1] ?? 0)),
        // It is the same for all the branches of a state.
        renderedPrompt: ref.branch === "1" ? prompt : undefined,
      };
      return {
        records: [{ type: "branch", state: ref.state, id: ref.branch, ...sample, usage: tools.usage(), extra }],
        error: sample.error,
        note,
      };
    },
  };
}

export function continuationUnit(db: Db, ref: BranchRef, position: Position, id: string): Unit {
  const { state, branch } = ref;
  const { series, f, offset } = position;
  return {
    key: ["continuation", state, branch, series, f, id],
    async run(tools) {
      const prefix = prefixAt(readBranch(db, ref).reasoning, offset);
      const { reasoning, messages, outcomes, error, stopReason } = await sampleState(db, ref, tools, prefix);
      const sample = {
        reasoning,
        messages,
        outcomes,
        error,
        usage: tools.usage(),
        extra: { stopReason, seed: tools.seed },
      };
      return {
        records: [
          { type: "cut", state, branch, ...position },
          { type: "continuation", state, branch, series, f, id, ...sample },
        ],
        error,
      };
    },
  };
}
