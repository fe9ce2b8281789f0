import { write } from "@/db/write";
import { createModels } from "@/server/models/create-models";
import { FORMAT_VERSION } from "@/server/study/records";
import { checkPlan } from "./check-plan";
import type { Plan } from "./phase";
import { phases } from "./phases";
import { type JobOptions, type JobReport, runJob } from "./run-job";

type Options = Partial<Pick<JobOptions, "title" | "signal" | "onStart" | "onProgress" | "models">>;

/** Carries out whatever of a config's work the study still lacks. */
export async function runPlan(
  plan: Plan,
  { models = createModels(plan.config.models), ...options }: Options = {},
): Promise<JobReport> {
  const { db, config } = plan;
  const { study, description, outcome, seed, limits } = config;
  await checkPlan(plan, models);
  await write(db, (writer) => {
    writer.putStudy({ type: "study", format: FORMAT_VERSION, name: study, description, outcome }, { merge: true });
  });

  return runJob(
    db,
    { title: "forkpoint run", lock: "run", study, seed, limits, config, models, ...options },
    async (job) => {
      for (const name of config.agent?.model ?? [])
        for (const warning of models(name).warnings) job.note(`${name}: ${warning}`);
      for (const phase of phases) await phase.run(plan, job);
      return undefined;
    },
  );
}
