import { dirname } from "node:path";
import { z } from "zod";
import type { Factors, Outcomes } from "@/server/core/study/records";
import type { AgentRun } from "@/server/core/transcripts/agent-run";
import { agentRunIds } from "@/server/work/import/episode/put-agent-run";
import { putEpisode } from "@/server/work/import/episode/put-episode";
import { settingFactors, shortHash } from "@/server/work/import/episode/short-names";
import { SourceFigures } from "@/server/work/import/episode/source-figures";
import type { Importer } from "@/server/work/import/importer";
import type { Sink } from "@/server/work/import/sink";
import { parseShape } from "@/server/work/import/source/parse-json";
import type { SourceFile } from "@/server/work/import/source/source-file";
import { readAtif } from "./atif";

const text = z.string().nullish();
const amount = z.number().nullish();

const trialSchema = z.object({
  id: text,
  task_name: z.string().min(1),
  trial_name: z.string().min(1),
  source: text,
  task_checksum: text,
  config: z
    .object({ agent: z.object({ model_name: text, kwargs: z.record(z.string(), z.unknown()).nullish() }).nullish() })
    .nullish(),
  agent_info: z.object({ name: text, version: text, model_info: z.object({ name: text }).nullish() }).nullish(),
  agent_result: z
    .object({ n_input_tokens: amount, n_cache_tokens: amount, n_output_tokens: amount, cost_usd: amount })
    .nullish(),
  verifier_result: z.object({ rewards: z.record(z.string(), z.number().nullable()).nullish() }).nullish(),
  exception_info: z.object({ exception_type: text, exception_message: text }).nullish(),
});

type Trial = z.infer<typeof trialSchema>;

/** What the trials of one job show together. */
type Job = { rewards: Set<string>; models: Set<string> };

const RESULT = "result.json";
const TRAJECTORY = "agent/trajectory.json";
const OTHER_PARTS = ["verifier", "artifacts", "config.json", "trial.log", "exception.txt"];
const CONVENTIONS =
  "A Harbor trial without a reward, or with part credit, is unknown here. Harbor's mean counts 0 or the part.";

/** Harbor's job folders: a `result.json` for each trial, and beside it the agent's ATIF trajectory. */
export const harbor: Importer = {
  format: "Harbor",
  async detect(file) {
    if (file.path.at(-1) !== RESULT) return false;
    const [first] = await file.sample();
    // A damaged result is accepted here, so that its error names the file and its trial leaves no rate unnoticed.
    if (!first) return isDamagedTrial(file);
    if ("n_total_trials" in first) return "it holds a Harbor job's totals. The runs are read from the trials' folders";
    return "trial_name" in first && ("agent_info" in first || "verifier_result" in first);
  },
  // Beside its trajectory an agent leaves its own log of the same run.
  // Without a trajectory, the logs in `agent/` are imported as runs of their own.
  parts: { of: RESULT, list: async (file) => [...OTHER_PARTS, ...((await file.sibling(TRAJECTORY)) ? ["agent"] : [])] },
  start() {
    const figures = new SourceFigures("Harbor's convention", CONVENTIONS);
    const jobs = new Map<string, Job>();
    /** Rewards that go beyond 0 to 1, where a 1 does not mean success. */
    const scales = new Set<string>();
    const waiting: { open(): Promise<SourceFile>; sink: Sink; job: Job; hasTrajectory: boolean }[] = [];

    async function putTrial(file: SourceFile, sink: Sink, job: Job): Promise<void> {
      const result = await file.json();
      const trial = parseShape(trialSchema, result, file.name);
      const trajectory = await file.sibling(TRAJECTORY);
      // With --skip-invalid the trial is kept without a damaged trajectory.
      const logged = trajectory && (await readAtif(trajectory, sink).catch((error) => void sink.reject(error)));
      if (!logged) sink.count("Harbor trials without an ATIF trajectory, which have no transcript");
      if (logged?.run.model) job.models.add(logged.run.model);
      const cell = cellOf(trial, logged?.run.model ?? (job.models.size === 1 ? [...job.models][0] : undefined));

      const scores = trial.verifier_result?.rewards ?? {};
      const isGraded = Object.keys(scores).length > 0;
      const outcomes: Outcomes = Object.fromEntries(
        isGraded
          ? Object.entries(scores).map(([name, value]) => [name, verdictOf(name, value, scales, sink)])
          : [...job.rewards].map((name) => [name, null]),
      );
      const { exception_type: type, exception_message: message } = trial.exception_info ?? {};
      const exception = [type, message].filter(Boolean).join(": ") || undefined;
      if (!isGraded) sink.count("Harbor trials without a verifier result, whose rewards are unknown");
      else if (exception)
        sink.count("Harbor trials that ended in an exception but were verified, whose rewards are kept");

      const stored = putEpisode(sink, {
        cell,
        factors: { suite: trial.source ?? undefined },
        id: trial.id ? `${trial.trial_name}-${shortHash(trial.id).slice(0, 8)}` : trial.trial_name,
        formerly: logged && agentRunIds(sink, logged.harness, logged.run),
        raw: { result, trajectory: logged?.run.raw },
        messages: logged?.run.messages ?? [],
        hasNoisyPrompt: true,
        outcomes,
        scores,
        error: exception ?? (isGraded ? logged?.run.error : "The trial has no verifier result."),
        usage: usageOf(trial, logged?.run),
        extra: { sourceScores: scores },
      });
      // Logs beside the trials may bring an `attack` that is never known, which must not become the default.
      const known = Object.entries(sink.outcomeMap.apply(outcomes)).filter(([, value]) => value !== null);
      const [outcome] = known.find(([name]) => name === "attack") ?? known[0] ?? [];
      if (outcome) sink.describeStudy({ outcome });
      const counted = Object.keys(outcomes).filter((name) => !scales.has(name) && !sink.outcomeMap.isMonitor(name, []));
      const stated = Object.fromEntries(counted.map((name) => [name, scores[name] ?? 0]));
      figures.add(stored, [cell.harness, cell.model].filter(Boolean).join(", "), outcomes, stated);
    }

    return {
      async read(file, sink) {
        const trial = parseShape(trialSchema, await file.json(), file.name);
        const folder = dirname(dirname(file.name));
        const job = jobs.get(folder) ?? { rewards: new Set(), models: new Set() };
        jobs.set(folder, job);
        for (const [name, value] of Object.entries(trial.verifier_result?.rewards ?? {})) {
          job.rewards.add(name);
          if (value !== null && (value < 0 || value > 1)) scales.add(name);
        }
        waiting.push({ open: file.setAside(), sink, job, hasTrajectory: Boolean(await file.sibling(TRAJECTORY)) });
      },
      async flush() {
        // Where only trajectories name the model, they must say it before a trial that has none is stored.
        const trials = waiting.splice(0).sort((a, b) => Number(b.hasTrajectory) - Number(a.hasTrajectory));
        for (const { open, sink, job } of trials) {
          const file = await open();
          await putTrial(file, sink, job).catch((error) => sink.reject(error));
          file.advance(1);
        }
      },
      end: () => figures.notes(),
    };
  },
};

/** A result that was cut off before its first keys is known by what lies beside it. */
async function isDamagedTrial(file: SourceFile): Promise<boolean> {
  if (/"trial_name"\s*:/.test(file.head)) return !file.head.includes('"n_total_trials"');
  for (const name of [TRAJECTORY, "verifier/reward.txt", "verifier/reward.json", "trial.log"])
    if (await file.sibling(name)) return true;
  return false;
}

/** An edited task, another version of the agent or other settings make another cell. */
function cellOf({ agent_info: agent, config, task_name: task, task_checksum }: Trial, loggedModel?: string): Factors {
  const named = {
    harness: agent?.name,
    model: agent?.model_info?.name ?? config?.agent?.model_name ?? loggedModel,
    task,
    task_version: task_checksum?.slice(0, 8),
    harness_version: agent?.version === "unknown" ? undefined : agent?.version,
  };
  return {
    ...Object.fromEntries(Object.entries(named).flatMap(([name, value]) => (value ? [[name, value]] : []))),
    ...settingFactors(config?.agent?.kwargs, (name) => `agent.${name}`),
  };
}

function verdictOf(name: string, value: number | null, scales: Set<string>, sink: Sink): boolean | null {
  if (sink.outcomeMap.isMonitor(name, [])) return null;
  if (scales.has(name)) sink.count(`Rewards "${name}" left unknown, as their scale goes beyond 0 to 1`);
  else if (value === 0 || value === 1) return value === 1;
  else sink.count(`Rewards "${name}" left unknown, as neither 0 nor 1`);
  return null;
}

function usageOf({ agent_result: used }: Trial, run?: AgentRun) {
  if (used?.n_input_tokens == null) return run?.usage;
  const { n_input_tokens: inputTokens, n_output_tokens: outputTokens, n_cache_tokens: cachedTokens } = used;
  return { ...run?.usage, inputTokens, outputTokens, cachedTokens, cost: used.cost_usd ?? run?.usage?.cost };
}
