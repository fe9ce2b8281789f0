import { useDebounce } from "use-debounce";
import type { Selection } from "./selection";
import { useMonitorParams } from "./use-monitor-params";

const SETTLE_MS = 120;

/** The alarms of A and B as procedures take them, once a dragged control has settled. */
export function useAlarmRules({ a, b, at }: Pick<Selection, "a" | "b" | "at">) {
  const [{ threshold, thresholdB, budget, stop }] = useMonitorParams();
  const rule = (monitor: string, own: number | null) =>
    own === null ? { monitor, budget } : { monitor, threshold: own };
  const rules = {
    a: rule(a, threshold),
    b: b === undefined ? undefined : rule(b, thresholdB),
    until: stop ? at : undefined,
  };
  const equalityFn = (one: typeof rules, other: typeof rules) => JSON.stringify(one) === JSON.stringify(other);
  return useDebounce(rules, SETTLE_MS, { equalityFn })[0];
}
