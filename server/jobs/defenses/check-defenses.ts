import { type Part, partsOf } from "@/server/agent/defenses/arms";
import { consult } from "@/server/agent/defenses/consult";
import type { Job } from "@/server/jobs/job";
import type { Sampler } from "@/server/jobs/sampler";
import type { Unit } from "@/server/jobs/unit";
import { UserError } from "@/server/study/user-error";

/** Each check that these samplers call for, once, with the model that it tries. */
export function checksOf(samplers: Sampler[]): { part: Part; agent: string; tried: string }[] {
  const checks = [...new Set(samplers)].flatMap(({ name: agent, defenses }) =>
    partsOf(defenses).flatMap((part) => (part.defense.check ? { part, agent, tried: part.model?.name ?? agent } : [])),
  );
  return [...new Map(checks.map((check) => [JSON.stringify([check.part.name, check.tried]), check])).values()];
}

/** Stops the run, before any sample, if a defense would only seem to work. The checks are metered like all calls. */
export async function checkDefenses(job: Job, samplers: Sampler[]): Promise<void> {
  const failures: string[] = [];
  const units = checksOf(samplers).map(
    ({ part, agent, tried }): Unit => ({
      key: ["defense check", part.name, tried],
      async run({ models, seed }) {
        const { defense, options } = part;
        // A unit that throws keeps its calls, and the next run would be given the same bad reply.
        const said = await consult(part, { models, seed }, (ask) =>
          defense.check?.({ ask, options, agent: models(agent) }),
        ).catch((error) => {
          if (error?.constructor !== UserError) throw error;
          return { failure: String(error.message), raw: undefined };
        });
        if (!("failure" in said)) return { records: [] };
        const reply = said.raw === undefined ? "" : ` It replied ${JSON.stringify(said.raw.slice(0, 200))}.`;
        const error = `The defense ${part.name} failed its check on "${tried}". ${said.failure}${reply}`;
        failures.push(error);
        return { records: [], error };
      },
    }),
  );
  await job.phase("defense checks", units);
  if (failures.length) throw new UserError(failures.join("\n"));
}
