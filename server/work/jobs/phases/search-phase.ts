import { sort, sum } from "d3-array";
import { readContinuationKeys, readSearches, recordsOutcome } from "@/db/read/read-progress";
import { readBranch, readState } from "@/db/read/read-state";
import { isMixed } from "@/server/analysis/counts";
import { recordedValue } from "@/server/analysis/resolve-outcome";
import { valueOrder } from "@/server/analysis/value-order";
import type { BranchDigest } from "@/server/core/study/digest";
import { runnerOf } from "@/server/sampling/agent/runners";
import { createModels } from "@/server/sampling/create-models";
import { isReplayable } from "@/server/sampling/environments/kinds";
import { cutOutcome } from "@/server/work/jobs/plan/cut-chances";
import type { Plan } from "@/server/work/jobs/plan/plan";
import { isFailed, sampledStates, storedStates } from "@/server/work/jobs/plan/stored";
import type { Phase } from "@/server/work/jobs/runner/phase";
import { routeOf, stepCount } from "@/server/work/jobs/search/search-branch";
import { attemptOf, CONFIG_ATTEMPT, runSearches } from "./run-searches";

/** The branches that the config's search has not finished. A route without steps cannot be searched. */
export function missingSearches(plan: Plan) {
  const { db, config } = plan;
  const { search, study } = config;
  if (!search || !config.agent) return [];
  const [models, name] = [createModels(config.models), cutOutcome(plan)];
  const outcome = { of: (branch: BranchDigest) => recordedValue(branch, name) };
  return sampledStates(plan, storedStates(plan))
    .filter((state) => search.states?.includes(state.id) ?? isMixed(state, outcome))
    .flatMap(({ id: state, branches, sampler }) =>
      byTurns(branches, outcome.of)
        .slice(0, search.branches)
        .flatMap((branch) => {
          const ref = { study, state, branch: branch.id };
          const isDone = readSearches(db, ref).some(
            (done) => done.byConfig && done.outcome === name && done.budget >= search.samples,
          );
          if (isDone) return [];
          const { environment } = readState(db, ref);
          const canContinue = sampler.thinking && models(sampler.name).continuesReasoning;
          const route =
            isReplayable(environment) && runnerOf(environment).canResume
              ? routeOf(readBranch(db, ref), canContinue, outcome.of(branch) ?? undefined)
              : { places: [] };
          return { ref, route, sampler, turns: branch.turns ?? 1 };
        }),
    );
}

/** A yes and a no by turns, each in order of id, so that more branches leave the first ones chosen. */
function byTurns(branches: BranchDigest[], outcomeOf: (branch: BranchDigest) => unknown): BranchDigest[] {
  const usable = branches.filter((branch) => !isFailed(branch)).sort((a, b) => valueOrder(a.id, b.id));
  const ranked = [true, false].flatMap((ending) =>
    usable.filter((branch) => outcomeOf(branch) === ending).map((branch, rank) => ({ branch, rank })),
  );
  return sort(ranked, ({ rank }) => rank).map(({ branch }) => branch);
}

/** The most that each unfinished search can still draw. */
export function searchSamplesDue(plan: Plan) {
  return missingSearches(plan)
    .filter(({ route }) => stepCount(route) > 0)
    .map(({ ref, sampler, turns }) => {
      const drawn = sum(readContinuationKeys(plan.db, ref), ({ branch, id }) =>
        Number(branch === ref.branch && attemptOf(id) === CONFIG_ATTEMPT),
      );
      // A search that was begun with another budget takes other steps, and may use none of its samples.
      const isNew = plan.retryErrors || readSearches(plan.db, ref).some(({ byConfig }) => byConfig);
      return { sampler, turns, count: Math.max((plan.config.search?.samples ?? 0) - (isNew ? 0 : drawn), 0) };
    });
}

export const searchPhase: Phase = {
  async run(plan, job) {
    const { db, config, retryErrors } = plan;
    if (!config.search) return;
    if (!config.agent) return job.note("Nothing was searched: a search needs an agent in the config.");
    const outcome = cutOutcome(plan);
    if (!recordsOutcome(db, config.study, outcome))
      return job.note(
        `Nothing was searched: a search needs an outcome that the environment scores, and no branch has "${outcome}".`,
      );
    const known = new Set(sampledStates(plan, storedStates(plan)).map(({ id }) => id));
    for (const id of config.search.states ?? [])
      if (!known.has(id)) job.note(`search.states names "${id}", which is not a state that this config samples.`);

    const missing = missingSearches(plan);
    const targets = missing.filter(({ route }) => stepCount(route) > 0);
    if (targets.length < missing.length)
      job.note(
        `${missing.length - targets.length} of the branches cannot be searched. That takes several turns or reasoning that the model can continue, and an agent that can resume.`,
      );
    const settings = { outcome, budget: config.search.samples, attempt: CONFIG_ATTEMPT, retryErrors };
    const results = await runSearches(db, job, targets, settings);
    const confirmed = results.filter(({ ended }) => "search" in ended && ended.search.steps[0]?.isConfirmed);
    if (results.length) job.note(`The search confirmed a jump in ${confirmed.length} of ${results.length} branches.`);
    for (const { ref, ended } of results)
      if (!("search" in ended)) job.note(`Branch "${ref.branch}" of "${ref.state}": ${ended.message}`);
  },
};
