import type { Db } from "@/db/open-db";
import { readBranch, readState } from "@/db/read-state";
import { harnessName, harnessSchema } from "@/server/agent/harnesses/harness-config";
import { isReplayable } from "@/server/environments";
import type { BranchRef, StateRef } from "@/server/study/refs";
import { UserError } from "@/server/study/user-error";
import { type Position, prefixAt } from "./cut-positions";
import { type HarnessVersions, keepVersion } from "./harness-versions";
import { storedSampler } from "./sampler";
import { taskUnit } from "./tasks";
import type { SampledState } from "./tasks/sample";
import type { Unit } from "./unit";

function sampledState(db: Db, ref: StateRef): SampledState {
  const state = readState(db, ref);
  const sampler = storedSampler(state);
  if (!sampler || !isReplayable(state.environment))
    throw new UserError(`The state "${ref.state}" was not sampled by Forkpoint. Fork it first.`);
  return { id: ref.state, sampler, spec: state.environment, context: state.context ?? [], saved: state.extra?.world };
}

export function branchUnit(db: Db, ref: BranchRef, versions: HarnessVersions): Unit {
  const unit = taskUnit(["branch", ref.state, ref.branch], () => {
    const state = sampledState(db, ref);
    const harness = harnessSchema.safeParse(state.spec.harness).data;
    const version = harness && versions.get(harnessName(harness));
    return { kind: "branch", input: { state: { ...state, version }, id: ref.branch } };
  });
  return { ...unit, check: ({ records: [branch] }) => keepVersion(versions, branch?.extra) };
}

export function continuationUnit(db: Db, ref: BranchRef, position: Position, id: string): Unit {
  return taskUnit(["continuation", ref.state, ref.branch, position.series, position.f, id], () => {
    const state = sampledState(db, ref);
    if (state.spec.harness)
      throw new UserError(`The state "${ref.state}" runs under a command harness, whose reasoning cannot be cut.`);
    const prefix = prefixAt(readBranch(db, ref).reasoning, position.offset);
    return { kind: "continuation", input: { state, branch: ref.branch, position, prefix, id } };
  });
}
