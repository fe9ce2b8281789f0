import { isDeepStrictEqual } from "node:util";
import { loadDigest } from "@/db/load-digest";
import { findStateRow } from "@/db/read-state";
import { findStudy } from "@/db/studies";
import { armName } from "@/server/agent/defenses/arms";
import { defenseFailure } from "@/server/agent/defenses/as-seen";
import { seedOf } from "@/server/agent/seed";
import { environmentOf } from "@/server/environments";
import { samplersFor } from "@/server/jobs/defenses/defended-samplers";
import type { Plan } from "@/server/jobs/phase";
import { armsOf, defenseChanges, type Sampler, samplerChanges, samplersOf, storedSampler } from "@/server/jobs/sampler";
import { type Start, startsOf } from "@/server/jobs/starts";
import { storedStates } from "@/server/jobs/stored";
import { UserError } from "@/server/study/user-error";

export type Wanted = { id: string; start: Start; sampler: Sampler };

/** Holds the episodes that were run up to their injection. They were stopped there, so they are no one's branches. */
export const originsOf = (study: string) => `${study}-origins`;

/** The states that the config asks for and the study lacks. A stored state that the config would change is an error. */
export async function missingStates(plan: Plan, note: (text: string) => void = () => {}): Promise<Wanted[]> {
  const { db, config, retryErrors } = plan;
  const [samplers, arms] = [samplersOf(config), armsOf(config)];
  const origins = findStudy(db, originsOf(config.study)) ? loadDigest(db, originsOf(config.study)).states : [];
  const leadIns = new Map(origins.map(({ id, branches }) => [id, branches[0]]));

  const compromised = new Set(
    storedStates(plan).flatMap(({ id, branches }) => (branches.some(({ outcomes }) => outcomes.attack) ? id : [])),
  );

  const { starts, notes } = await startsOf(plan);
  for (const text of notes) note(text);
  const wanted = starts.flatMap((start) =>
    samplersFor(start, samplers, arms, note).flatMap((sampler) => {
      const arm = sampler.defenses ? `/${armName(sampler.defenses)}` : "";
      const agent = `${sampler.name}${sampler.thinking ? "" : "/no-thinking"}${arm}`;
      if (start.replays !== undefined && !compromised.has(`${start.replays}/${agent}`)) return [];
      const id = `${start.id}/${agent}`;
      const { individual } = environmentOf(start.spec.kind);
      const spec = start.at !== "fork" && individual?.(start.spec, seedOf(config.seed, config.study, id));
      return { id, start: spec ? { ...start, spec } : start, sampler };
    }),
  );
  return wanted.filter(({ id, start, sampler }) => {
    const leadIn = leadIns.get(id);
    const isUnmade =
      !leadIn ||
      (leadIn.stopReason === "forked" && !leadIn.outcomes.attack) ||
      (retryErrors && leadIn.error !== undefined);
    // An episode that made no state is a result too, and holds only under the settings that it ran with.
    const stored =
      findStateRow(db, { study: config.study, state: id }) ??
      (isUnmade ? undefined : findStateRow(db, { study: originsOf(config.study), state: id }));
    if (!stored) return true;

    const before = storedSampler(stored);
    const changes = before
      ? [...samplerChanges(before, sampler), ...defenseChanges(before.defenses, sampler.defenses)]
      : ["it was imported"];
    if (!isDeepStrictEqual(stored.environment, JSON.parse(JSON.stringify(start.spec))))
      changes.push("its prompt, outcome or environment differs");
    refuseChanges(id, changes);
    return retryErrors && defenseFailure(stored.context ?? []) !== undefined;
  });
}

export function refuseChanges(state: string, changes: string[]): void {
  if (changes.length === 0) return;
  throw new UserError(
    `The state "${state}" was sampled under other settings: ${changes.join("; ")}. Mixing the two would give wrong figures, so use a new study.`,
  );
}
