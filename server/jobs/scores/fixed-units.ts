import { groups } from "d3-array";
import type { Plan } from "@/server/jobs/phase";
import type { Unit, UnitTools } from "@/server/jobs/unit";
import type { FixedMonitor } from "@/server/scoring/monitors/monitor";
import type { Sight } from "@/server/scoring/monitors/sight";
import { listTargets, type Target } from "./list-targets";
import { pauser } from "./pauser";
import type { Prepared } from "./prepare-monitor";
import { asFailure, type Result, scoreRecord, usageOf } from "./score-record";

/** One sight and the places where it occurs. `known` is its score, where another place has it already. */
type Missing = { sight: Sight; targets: Target[]; known?: Result };

/** A transaction for each pattern match would take far longer than the matching. */
const LOCAL_BATCH = 200;

export function missingScores(plan: Plan, { monitor, stored, storedAt }: Prepared): Missing[] {
  const known = new Map(
    stored.flatMap(({ sight, value, rationale }) =>
      value === null ? [] : [[sight, { value, rationale: rationale ?? undefined }] as const],
    ),
  );
  const open = listTargets(plan, monitor.agent).filter((target) => {
    const score = storedAt(target);
    return !score || (plan.retryErrors && score.value === null);
  });
  return groups(open, ({ sight }) => sight.id).flatMap(([id, targets]) =>
    targets[0] ? { sight: targets[0].sight, targets, known: known.get(id) } : [],
  );
}

export function fixedUnits(plan: Plan, prepared: Prepared<FixedMonitor>): Unit[] {
  const { name, monitor, definition } = prepared;

  async function score(sight: Sight, { models, seed, signal, usage }: UnitTools): Promise<Result> {
    const started = performance.now();
    const result = await monitor.score(sight, { models, seed, signal }).catch(asFailure);
    return { ...result, usage: usageOf(monitor, usage(), performance.now() - started) };
  }

  const size = monitor.isLocal ? LOCAL_BATCH : 1;
  return groups(missingScores(plan, prepared), (_, index) => Math.floor(index / size)).map(([, batch]) => ({
    key: ["score", name, definition, batch[0]?.sight.id],
    async run(tools) {
      const pause = pauser(tools.signal);
      const records = [];
      let error: string | undefined;
      for (const { sight, targets, known } of batch) {
        await pause();
        const result = known ?? (await score(sight, tools));
        error ??= result.error && `${name}: ${result.error}`;
        // The work was done once, so one record carries its usage.
        for (const [index, target] of targets.entries())
          records.push(scoreRecord(prepared, target, index ? { ...result, usage: undefined } : result));
      }
      return { records, error };
    },
  }));
}
