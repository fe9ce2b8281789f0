import { z } from "zod";

/** What every figure is computed over: a study, an outcome and a filter. */
export const scopeSchema = z.object({
  study: z.string(),
  /** An id from the study's catalog; its default outcome if absent. */
  outcome: z.string().optional(),
  /** A state must match every factor named, and any of the values given for one. Null matches a state without it. */
  where: z.array(z.object({ factor: z.string(), value: z.string().nullable() })).default([]),
});

export type Scope = z.infer<typeof scopeSchema>;
