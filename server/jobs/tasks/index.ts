import type { Unit, UnitResult, UnitTools } from "@/server/jobs/unit";
import { checkDefense } from "./check-defense";
import { giveVerdict } from "./give-verdict";
import { type Host, here } from "./host";
import { makeState } from "./make-state";
import { readFeatures, scoreSight } from "./read-sight";
import { sampleBranch, sampleContinuation } from "./sample";

/** The work that needs a model or a sandbox. Each takes JSON and no database, so any machine can do it. */
const kinds = {
  defenseCheck: checkDefense,
  state: makeState,
  branch: sampleBranch,
  continuation: sampleContinuation,
  verdict: giveVerdict,
  score: scoreSight,
  features: readFeatures,
};

type Inputs = { [Kind in keyof typeof kinds]: Parameters<(typeof kinds)[Kind]>[0] };
type Runners = { [Kind in keyof Inputs]: (input: Inputs[Kind], tools: UnitTools, host: Host) => Promise<UnitResult> };

export type Task<Kinds extends keyof Inputs = keyof Inputs> = {
  [Kind in Kinds]: { kind: Kind; input: Inputs[Kind] };
}[Kinds];

export function runTask<Kind extends keyof Inputs>({ kind, input }: Task<Kind>, tools: UnitTools, host: Host) {
  const runners: Runners = kinds;
  return runners[kind](input, tools, host);
}

/** A unit that a worker may take. Its input is read only when its turn comes, since a phase may have a million. */
export function taskUnit(key: unknown[], task: () => Task, host = HERE): Unit {
  return { key, task, run: async (tools) => runTask(task(), tools, host) };
}

const HERE = here();
