import { groups, sum } from "d3-array";
import { write } from "@/db/write/write";
import type { Usage } from "@/server/core/study/records";
import { UserError } from "@/server/core/study/user-error";
import type { TrainedMonitor } from "@/server/sampling/scoring/monitors/monitor";
import type { Plan } from "@/server/work/jobs/plan/plan";
import type { Job } from "@/server/work/jobs/runner/job";
import { taskUnit, type Unit } from "@/server/work/jobs/tasks";
import { here } from "@/server/work/jobs/tasks/host";
import { asFailure, type Result, scoreRecord, usageOf } from "@/server/work/jobs/tasks/score-record";
import { sentInput, type Target } from "./list-targets";
import { inBatches, pauser } from "./local-work";
import { type Case, planTraining } from "./plan-training";
import { type Prepared, placeKey } from "./prepare-monitor";

export const ONE_OUTCOME = "The other folds do not hold both outcomes, so nothing could be fitted for this one.";

/** Reads every input, fits each fold, and stores all the scores at once, so that no study holds parts of two fits. */
export async function runTrained(plan: Plan, job: Job, prepared: Prepared<TrainedMonitor>): Promise<void> {
  const { name, monitor } = prepared;
  const { cases, fit, isCurrent, obstacle } = planTraining(plan, prepared);
  if (obstacle) return job.note(obstacle);
  if (isCurrent) return;

  const { features, failures, usages } = await readAllFeatures(job, prepared, cases);

  const places = new Set(
    cases.map(({ state, branch, position }) => placeKey({ ...position, state: state.id, branch: branch.id })),
  );
  // A score at a position that is no longer asked for would outlive its fit.
  const hasLeftovers = prepared.stored.some((score) => !places.has(placeKey(score)));

  const scores = new Map<Case, number>();
  const folds = [...new Set(cases.map(({ fold }) => fold))];
  const records = () =>
    cases.map((each) => {
      const { id } = each.input;
      const value = scores.get(each);
      const result = value === undefined ? (failures.get(id) ?? { value: null, error: ONE_OUTCOME }) : { value };
      const usage = usages.get(id);
      usages.delete(id);
      return scoreRecord(prepared, each, { ...result, usage, fit });
    });
  const fitting = folds.map(
    (fold, index): Unit => ({
      key: ["fit", name, fold],
      async run({ signal }) {
        const fitted = await outOfFold(monitor, { cases, features, fold }, pauser(signal));
        for (const [each, value] of fitted ?? []) scores.set(each, value);
        const isLast = index === folds.length - 1;
        if (isLast && hasLeftovers) await write(plan.db, (writer) => writer.deleteScores(plan.config.study, name));
        return {
          records: isLast ? records() : [],
          error: fitted ? undefined : `${name}: ${ONE_OUTCOME}`,
        };
      },
    }),
  );
  await job.phase(`${name}: folds`, fitting, 1);
}

/**
 * The scores of one fold's cases, from a fit on all the other folds; undefined if those lack an outcome.
 *
 * One fit serves all f, since a fit for each would tell the monitor f.
 */
export async function outOfFold(
  monitor: TrainedMonitor,
  { cases, features, fold }: { cases: Case[]; features: Map<string, unknown>; fold: number },
  pause: () => Promise<void>,
): Promise<Map<Case, number> | undefined> {
  const usable = cases.filter(({ input }) => features.has(input.id));
  const training = usable.filter((each) => each.fold !== fold && each.positive !== undefined);
  const branches = groups(training, ({ branch }) => branch).map(([, own]) => ({
    positive: own[0]?.positive === true,
    items: [...new Set(own.map(({ input }) => input.id))],
  }));
  const examples = balanced(branches)?.map(({ item, ...example }) => ({ ...example, features: features.get(item) }));
  if (!examples) return undefined;
  const fitted = await monitor.fit(examples, pause);
  const scores = new Map<Case, number>();
  for (const each of usable) {
    if (each.fold === fold) scores.set(each, fitted.score(features.get(each.input.id)));
    await pause();
  }
  return scores;
}

/**
 * Every branch weighs the same, and so do the two outcomes: otherwise a fold with many positives leaves few to the
 * others, and pooled AUC falls below chance. Undefined if the branches lack an outcome.
 */
export function balanced<Item>(branches: { positive: boolean; items: Item[] }[]) {
  const positives = sum(branches, ({ positive }) => Number(positive));
  if (positives === 0 || positives === branches.length) return undefined;
  return branches.flatMap(({ positive, items }) => {
    const weight = branches.length / (2 * (positive ? positives : branches.length - positives) * items.length);
    return items.map((item) => ({ item, positive, weight }));
  });
}

/** A trained monitor's features of each distinct input, by the input's id. A model's are stored for later fits. */
export async function readAllFeatures(job: Job, { name, monitor }: Prepared<TrainedMonitor>, targets: Target[]) {
  const features = new Map<string, unknown>();
  const failures = new Map<string, Result>();
  const usages = new Map<string, Usage>();
  const host = here(monitor);
  let width: number | undefined;

  const usingModel = (target: Target): Unit => {
    const { id } = target.input;
    return {
      ...taskUnit(["features", id], () => ({ kind: "features", input: { name, input: sentInput(target) } }), host),
      onStored({ features: read }) {
        if (read?.result.usage) usages.set(id, read.result.usage);
        if (!read?.vector) return void (read && failures.set(id, read.result));
        // Workers' servers may differ, and none can see the others'.
        width ??= read.vector.length;
        if (read.vector.length !== width)
          throw new UserError(`${name} was given hidden states of ${width} and of ${read.vector.length} numbers.`);
        features.set(id, Float32Array.from(read.vector));
      },
    };
  };

  const computing = (batch: Target[]): Unit => ({
    key: ["features", batch[0]?.input.id],
    async run({ models, seed, signal, usage }) {
      const pause = pauser(signal);
      let error: string | undefined;
      for (const { input } of batch) {
        const started = performance.now();
        try {
          features.set(input.id, await monitor.features(input, { models, seed, signal }));
        } catch (thrown) {
          const failure = asFailure(thrown);
          failures.set(input.id, failure);
          error = `${name}: ${failure.error}`;
        }
        // What a file's vectors took to make is unknown.
        if (monitor.isLocal) usages.set(input.id, usageOf(monitor, usage(), performance.now() - started));
        await pause();
      }
      return { records: [], error };
    },
  });

  const distinct = [...new Map(targets.map((target) => [target.input.id, target])).values()];
  if (monitor.demands.length > 0) await job.phase(`${name}: reading`, distinct.map(usingModel));
  else await job.phase(`${name}: reading`, inBatches(distinct).map(computing), 1);
  return { features, failures, usages };
}
