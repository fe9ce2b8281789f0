import { parseAsBoolean, parseAsFloat, parseAsIndex, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";

const monitorParams = {
  /** f, or a number of tokens in that series. */
  at: parseAsFloat,
  auc: parseAsStringLiteral(["within", "pooled"]).withDefault("within"),
  a: parseAsString,
  b: parseAsString,
  /** A's and B's thresholds. One that is absent is picked for the budget. */
  threshold: parseAsFloat,
  thresholdB: parseAsFloat,
  budget: parseAsFloat.withDefault(0.05),
  /** The alarm reads no score after `at`. */
  stop: parseAsBoolean.withDefault(false),
  cases: parseAsStringLiteral(["misses", "falseAlarms", "hits", "disagreements"]).withDefault("misses"),
  page: parseAsIndex.withDefault(0),
};

export function useMonitorParams() {
  return useQueryStates(monitorParams);
}

/** For a control that is dragged or typed in: Back shouldn't replay each step. */
export const IN_PLACE = { history: "replace" } as const;
