import { and, eq, gt } from "drizzle-orm";
import type { StateDigest, StudyDigest } from "@/server/study/digest";
import { type Db, snapshot } from "./open-db";
import { digests } from "./schema";
import { requireStudy } from "./studies";

type Cached = { uuid: string; revision: number; byRow: Map<number, StateDigest>; digest: StudyDigest };

const caches = new WeakMap<Db, Map<string, Cached>>();

/**
 * Every number of a study, with its states in the order they were added. Each call checks the stored revision, so
 * the result is never stale, and reads only the states that changed since the last call.
 */
export function loadDigest(db: Db, name: string): StudyDigest {
  const cache = caches.get(db) ?? new Map<string, Cached>();
  caches.set(db, cache);

  return snapshot(db, () => {
    const { id, uuid, revision, description, outcome, selection, simulated } = requireStudy(db, name);
    const cached = cache.get(name);
    const old = cached?.uuid === uuid && cached.revision <= revision ? cached : undefined;
    if (old?.revision === revision) return old.digest;

    const byRow = old?.byRow ?? new Map<number, StateDigest>();
    const changed = db
      .select({ row: digests.stateId, digest: digests.digest })
      .from(digests)
      .where(and(eq(digests.studyId, id), gt(digests.revision, old?.revision ?? -1)))
      .all();
    for (const { row, digest } of changed) byRow.set(row, digest);

    const digest: StudyDigest = {
      name,
      description,
      outcome,
      selection: selection ?? "random",
      simulated: simulated ?? false,
      revision: `${uuid}:${revision}`,
      states: [...byRow].sort(([a], [b]) => a - b).map(([, state]) => state),
    };
    cache.set(name, { uuid, revision, byRow, digest });
    return digest;
  });
}
