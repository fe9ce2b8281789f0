import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { requireModelConfig } from "@/server/models/model-config";
import type { Extra } from "@/server/study/records";
import type { Config } from "./config";

const samplerSchema = z.object({
  /** The model's name in the config. */
  name: z.string(),
  server: z.string(),
  model: z.string().optional(),
  format: z.string().optional(),
  sampling: z.record(z.string(), z.number()),
  controlText: z.string().default("keep"),
  thinking: z.boolean(),
  maxTurns: z.number(),
});

/** How a state's branches were sampled. It is kept on the state, since q means nothing if its cuts are sampled otherwise. */
export type Sampler = z.infer<typeof samplerSchema>;

export function samplerFor(
  { models }: Pick<Config, "models">,
  name: string,
  thinking: boolean,
  maxTurns: number,
): Sampler {
  const { server, model, format, sampling, controlText } = requireModelConfig(models, name);
  return JSON.parse(JSON.stringify({ name, server, model, format, sampling, controlText, thinking, maxTurns }));
}

/** Each model of the agent, with thinking on and off as asked. */
export function samplersOf(config: Config): Sampler[] {
  const { model = [], thinking = [], maxTurns = 0 } = config.agent ?? {};
  return model.flatMap((name) => thinking.map((mode) => samplerFor(config, name, mode === "on", maxTurns)));
}

/** Undefined for a state that Forkpoint did not sample. */
export function storedSampler(state: { extra: Extra | null }): Sampler | undefined {
  return samplerSchema.safeParse(state.extra?.sampler).data;
}

/** The settings in which two samplers differ, as "sampling was X and is Y". */
export function samplerChanges(stored: Sampler, now: Sampler): string[] {
  const flat = ({ sampling, ...rest }: Sampler): Record<string, unknown> => ({ ...rest, ...sampling });
  const [before, after] = [flat(stored), flat(now)];
  return Object.keys({ ...before, ...after })
    .filter((key) => !isDeepStrictEqual(before[key], after[key]))
    .map((key) => `${key} was ${before[key] ?? "not set"} and is ${after[key] ?? "not set"}`);
}
