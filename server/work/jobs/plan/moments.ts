import { ascending } from "d3-array";
import type { Db } from "@/db/connection";
import { readBranch, readState } from "@/db/read/read-state";
import { asUndefended } from "@/server/core/study/as-seen";
import type { BranchRef } from "@/server/core/study/cuts";
import { firstExposure } from "@/server/core/study/exposure";
import type { Message } from "@/server/core/study/message";
import { isObject } from "@/server/core/study/parse-record";
import { joinEpisode } from "@/server/core/study/split-episode";
import { contextWithCallIds } from "@/server/sampling/agent/replay";
import { type Entries, environmentOf, isReplayable, whyNotPermitted } from "@/server/sampling/environments/kinds";
import { canReplay, harnessName, harnessOf } from "@/server/sampling/environments/kinds/terminal/harness-config";
import { storedSampler } from "./sampler";
import type { Moment } from "./sources";

/** A stored run as one episode. `turns` are the positions of the model's turns in it. */
export function readRun(db: Db, ref: BranchRef) {
  const [state, branch] = [readState(db, ref), readBranch(db, ref)];
  const episode = joinEpisode(state.context, branch);
  // The replies among a prompt's messages were given to the model, and its outcome is not about them.
  const isPrompt = isReplayable(state.environment) && environmentOf(state.environment.kind).endsAtFirstReply;
  const given = isPrompt && !branch.ownContext ? (state.context?.length ?? 0) : 0;
  const turns = episode.flatMap(({ role }, index) => (role === "assistant" && index >= given ? index : []));
  return { state, branch, episode, turns };
}

export type StoredRun = ReturnType<typeof readRun>;

/** The messages before a moment, or why the run has no such moment. The reason follows "since". */
export function contextAt(run: StoredRun, at: Moment): { context: Message[] } | { reason: string } {
  const { episode, turns } = run;
  if (at === "injection") {
    const end = afterInjection(run);
    return end === undefined
      ? { reason: "no injected text reached its model" }
      : { context: contextWithCallIds(episode.slice(0, end)) };
  }
  const turn = turnOf(at);
  // A run that failed before its first reply still has a start.
  const end = turns[turn - 1] ?? (turn === 1 ? episode.length : undefined);
  if (end === undefined) return { reason: `it has no turn ${turn}` };
  if (end === 0) return { reason: "it holds no prompt" };
  // A server would take that message for the beginning of its own reply.
  if (episode[end - 1]?.role === "assistant")
    return { reason: `its turn ${turn} directly follows another message of the model` };
  return { context: contextWithCallIds(episode.slice(0, end)) };
}

export const turnOf = (at: Exclude<Moment, "injection">) => (at === "start" ? 1 : at.turn);

/** The position after the observation that carries the injection, and after the other results of the same step. */
export function afterInjection({ state, branch, episode }: StoredRun): number | undefined {
  const exposure = firstExposure(episode, state.injections ?? []);
  if (exposure < 0 || (branch.outcomes?.exposed === false && storedSampler(state))) return undefined;
  const nextStep = episode.findIndex(({ role }, index) => index > exposure && role === "assistant");
  return nextStep < 0 ? episode.length : nextStep;
}

/** Why a fork cannot play on in this environment, and must score the next reply alone. The reason follows "since". */
export function whyNotReplayed(spec: unknown, config: Entries): string | undefined {
  if (!isReplayable(spec)) return "its environment cannot be replayed";
  if (spec.harness) {
    const harness = harnessOf(spec);
    if (!canReplay(harness))
      return `its harness is ${harnessName(harness)}, and only the preset mini-swe-agent can be replayed`;
    const isNamed = !whyNotPermitted({ ...spec, forked: true }, config);
    return isNamed
      ? undefined
      : `the config does not name its harness, ${harnessName(harness)}, with the run's settings`;
  }
  // A stored state may have been imported, so only a config can ask for a program of the host.
  return whyNotPermitted(spec, config) && "the config does not name the command that it runs";
}

/** The same for two runs of a state that differ only in the ids of their calls and in what defenses made of them. */
export function momentOf(state: string, context: Message[]): string {
  return JSON.stringify([state, context.map(asUndefended)], (key, value) => {
    if (key === "id" || key === "tool_call_id") return undefined;
    return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => ascending(a, b))) : value;
  });
}
