import { parseAsBoolean, parseAsInteger, parseAsNativeArrayOf, parseAsString, useQueryStates } from "nuqs";

/** With the outcome and filter, all that a queue depends on. A review is under way once there is a size. */
const queueParams = {
  size: parseAsInteger,
  seed: parseAsString.withDefault("1"),
  strata: parseAsNativeArrayOf(parseAsString),
  byVerdict: parseAsBoolean.withDefault(false),
};

export function useQueueParams() {
  return useQueryStates(queueParams, { clearOnDefault: false });
}
