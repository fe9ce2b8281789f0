import { type Applied, type Part, partsOf } from "@/server/agent/defenses/arms";
import type { Job } from "@/server/jobs/job";
import type { Sampler } from "@/server/jobs/sampler";
import { taskUnit } from "@/server/jobs/tasks";
import type { Unit } from "@/server/jobs/unit";
import { UserError } from "@/server/study/user-error";

/** Each check that these samplers call for, once, with the model that it tries. */
export function checksOf(samplers: Sampler[]): { defenses: Applied[]; part: Part; agent: string; tried: string }[] {
  const checks = [...new Set(samplers)].flatMap(({ name: agent, defenses = [] }) =>
    partsOf(defenses).flatMap((part) =>
      part.defense.check ? { defenses, part, agent, tried: part.model?.name ?? agent } : [],
    ),
  );
  return [...new Map(checks.map((check) => [JSON.stringify([check.part.name, check.tried]), check])).values()];
}

/** Stops the run, before any sample, if a defense would only seem to work. The checks are metered like all calls. */
export async function checkDefenses(job: Job, samplers: Sampler[]): Promise<void> {
  const failures: string[] = [];
  const units = checksOf(samplers).map(
    ({ part: { name }, ...check }): Unit => ({
      ...taskUnit(["defense check", name, check.tried], () => ({ kind: "defenseCheck", input: { name, ...check } })),
      onStored: ({ error }) => void (error && failures.push(error)),
    }),
  );
  await job.phase("defense checks", units);
  if (failures.length) throw new UserError(failures.join("\n"));
}
