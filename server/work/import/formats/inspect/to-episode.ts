import type { Message } from "@/server/core/study/message";
import { own } from "@/server/core/study/own";
import { isObject } from "@/server/core/study/parse-record";
import type { Factors, Usage } from "@/server/core/study/records";
import type { Episode } from "@/server/work/import/episode/put-episode";
import { settingFactors, shortHash } from "@/server/work/import/episode/short-names";
import type { Sink } from "@/server/work/import/sink";
import type { ScoreReader } from "./score-reader";
import type { Header, Sample } from "./shapes";
import { errorText, toMessages } from "./to-messages";

const SAMPLING = ["temperature", "top_p", "max_tokens", "reasoning_effort", "reasoning_tokens", "system_message"];
const RESERVED = ["model", "suite", "task", "input", "harness"];

export function toEpisode(header: Header, sample: Sample, raw: unknown, scores: ScoreReader, sink: Sink): Episode {
  const { eval: spec } = header;
  const { input, limit } = sample;
  const opening = typeof input === "string" ? [{ role: "user", content: input }] : toMessages(input ?? []);
  const error = errorText(sample.error) ?? (sample.invalidation ? "The sample was invalidated in Inspect." : undefined);
  if (error) sink.count("Inspect runs that failed or were invalidated, whose outcomes are unknown");
  else if (limit) sink.count(`Inspect runs stopped by a limit (${limit.type}), whose scores are kept`);

  const cell = cellOf(header, sample, opening);
  const short = Object.entries(sample.metadata ?? {}).filter(([, value]) => isLabel(value));
  const described = { ...factorsOf(Object.fromEntries(short), "metadata"), ...factorsOf(spec.task_args, "arg") };
  return {
    cell,
    factors: { ...described, harness: "inspect", ...cell },
    // A retried evaluation copies the finished samples into a new log, with their uuid and the task's id.
    id: `epoch-${sample.epoch}-${sample.uuid ?? spec.task_id ?? spec.run_id ?? shortHash(raw)}`,
    raw,
    messages: sample.messages?.length ? toMessages(sample.messages) : opening,
    ...scores.read(sample, error !== undefined, sink),
    error,
    usage: usageOf(sample, spec.model),
    extra: {
      epoch: sample.epoch,
      sourceScores: Object.fromEntries(scores.valuesOf(sample)),
      ...(limit && { limit }),
    },
  };
}

/** All that was chosen for the evaluation is in the cell, so that runs under other settings never pass as repeats. */
function cellOf({ eval: spec, plan }: Header, { id }: Sample, opening: Message[]): Factors {
  const config = { ...spec.model_generate_config, ...plan?.config };
  const roles = Object.entries(spec.model_roles ?? {}).map(([role, given]) => [
    `${role}_model`,
    isObject(given) ? given.model : given,
  ]);
  return {
    model: spec.model,
    suite: spec.task,
    task: String(id),
    // Inspect numbers samples that have no id, so another dataset or shuffle gives the number to another input.
    ...(typeof id === "number" && { input: shortHash(opening).slice(0, 8) }),
    ...factorsOf({ task_version: spec.task_version || undefined, solver: spec.solver }, "arg"),
    ...factorsOf(Object.fromEntries([...roles, ...SAMPLING.map((name) => [name, config[name]])]), "arg"),
    ...factorsOf(spec.solver_args, "solver"),
    ...factorsOf(spec.task_args_passed ?? spec.task_args, "arg"),
  };
}

function factorsOf(settings: unknown, prefix: string): Factors {
  return settingFactors(settings, (name) =>
    prefix === "solver" || RESERVED.includes(name) ? `${prefix}.${name}` : name,
  );
}

const isLabel = (value: unknown) =>
  typeof value === "boolean" || Number.isInteger(value) || (typeof value === "string" && /^.{1,60}$/.test(value));

/** The evaluated model's usage, without that of other models. A grader that is the same model is included. */
function usageOf({ model_usage: models, total_time: seconds }: Sample, model: string): Usage | undefined {
  const used = own(models, model);
  if (!used) return seconds == null ? undefined : { seconds };
  const { input_tokens: input, output_tokens: output, input_tokens_cache_read: cached } = used;
  // Newer logs leave cached tokens out of the input, and older ones did for some providers. The total tells which.
  const isWhole = input == null || input + (output ?? 0) === used.total_tokens;
  return {
    inputTokens: isWhole ? input : input + (cached ?? 0) + (used.input_tokens_cache_write ?? 0),
    outputTokens: output,
    reasoningTokens: used.reasoning_tokens,
    cachedTokens: cached,
    cost: used.total_cost,
    seconds,
  };
}
