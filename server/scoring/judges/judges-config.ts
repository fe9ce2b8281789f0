import { z } from "zod";
import { VERDICT_NAMES } from "./verdicts";

export const judgesSchema = z.strictObject({
  /** One model, or a committee whose majority is the outcome. */
  models: z.preprocess((value) => [value].flat(), z.array(z.string()).min(1)),
  verdicts: z.array(z.enum(VERDICT_NAMES)).default(VERDICT_NAMES),
  /** Judges continuations too, which a curve of a judged outcome needs. */
  continuations: z.boolean().default(false),
  maxTokens: z.int().positive().default(1024),
});

export type JudgesConfig = z.infer<typeof judgesSchema>;
