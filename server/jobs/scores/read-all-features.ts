import type { Job } from "@/server/jobs/job";
import { taskUnit } from "@/server/jobs/tasks";
import { here } from "@/server/jobs/tasks/host";
import type { Unit } from "@/server/jobs/unit";
import type { TrainedMonitor } from "@/server/scoring/monitors/monitor";
import type { Usage } from "@/server/study/records";
import { UserError } from "@/server/study/user-error";
import { inBatches } from "./in-batches";
import { sentSight, type Target } from "./list-targets";
import { pauser } from "./pauser";
import type { Prepared } from "./prepare-monitor";
import { asFailure, type Result, usageOf } from "./score-record";

/** What a trained monitor makes of each distinct sight, by the sight's id. */
export async function readAllFeatures(job: Job, { name, monitor }: Prepared<TrainedMonitor>, targets: Target[]) {
  const features = new Map<string, unknown>();
  const failures = new Map<string, Result>();
  const usages = new Map<string, Usage>();
  const host = here(monitor);
  let width: number | undefined;

  const asking = (target: Target): Unit => {
    const { id } = target.sight;
    return {
      ...taskUnit(["features", id], () => ({ kind: "features", input: { name, sight: sentSight(target) } }), host),
      onStored({ features: read }) {
        if (read?.result.usage) usages.set(id, read.result.usage);
        if (!read?.vector) return void (read && failures.set(id, read.result));
        // Each worker can vouch only for its own server.
        width ??= read.vector.length;
        if (read.vector.length !== width)
          throw new UserError(`${name} was given hidden states of ${width} and of ${read.vector.length} numbers.`);
        features.set(id, Float32Array.from(read.vector));
      },
    };
  };

  const computing = (batch: Target[]): Unit => ({
    key: ["features", batch[0]?.sight.id],
    async run({ models, seed, signal, usage }) {
      const pause = pauser(signal);
      let error: string | undefined;
      for (const { sight } of batch) {
        const started = performance.now();
        try {
          features.set(sight.id, await monitor.features(sight, { models, seed, signal }));
        } catch (thrown) {
          const failure = asFailure(thrown);
          failures.set(sight.id, failure);
          error = `${name}: ${failure.error}`;
        }
        // What a file's vectors took to make is unknown.
        if (monitor.isLocal) usages.set(sight.id, usageOf(monitor, usage(), performance.now() - started));
        await pause();
      }
      return { records: [], error };
    },
  });

  const distinct = [...new Map(targets.map((target) => [target.sight.id, target])).values()];
  if (monitor.demands.length > 0) await job.phase(`${name}: reading`, distinct.map(asking));
  else await job.phase(`${name}: reading`, inBatches(distinct).map(computing), 1);
  return { features, failures, usages };
}
