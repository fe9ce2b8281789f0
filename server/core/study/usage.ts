import type { Usage } from "./records";

export const USAGE_KEYS = [
  "calls",
  "inputTokens",
  "outputTokens",
  "reasoningTokens",
  "cachedTokens",
  "cacheWriteTokens",
  "cost",
  "seconds",
] as const;

/** A figure that neither side states stays absent. */
export function addUsage(a: Usage, b: Usage): Usage {
  return Object.fromEntries(
    USAGE_KEYS.flatMap((key) => (a[key] == null && b[key] == null ? [] : [[key, (a[key] ?? 0) + (b[key] ?? 0)]])),
  );
}
