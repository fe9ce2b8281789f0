import { eq } from "drizzle-orm";
import type { Db } from "./open-db";
import { branches, digests, passages, states, studies } from "./schema";
import { Writer } from "./writer";

/** Makes the digests and the search index anew from the records, inside the caller's transaction. */
export function rebuildDerived(db: Db): void {
  db.delete(digests).run();
  db.$client.exec("insert into search (search) values ('delete-all')");
  db.delete(passages).run();

  const writer = new Writer(db);
  for (const study of db.select({ id: studies.id, name: studies.name }).from(studies).all()) {
    const { changed } = writer.study(study.name);
    const rows = db
      .select({ state: states.id, branch: branches.id })
      .from(states)
      .leftJoin(branches, eq(branches.stateId, states.id))
      .where(eq(states.studyId, study.id))
      .orderBy(states.id, branches.id)
      .all();
    // Branch 0 stands for the state's own text.
    for (const { state, branch } of rows) changed.set(state, (changed.get(state) ?? new Set([0])).add(branch ?? 0));
  }
  writer.finish();
}
