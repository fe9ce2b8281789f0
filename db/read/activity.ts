import { and, eq, sql } from "drizzle-orm";
import type { Db } from "@/db/connection";
import { branches, labels, marks, runs, states } from "@/db/schema";
import { requireStudy } from "./studies";

/** Whether anything in a study was marked or noted, and whether anything was run on it. Its digest holds neither. */
export function readActivity(db: Db, study: string) {
  const { id } = requireStudy(db, study);
  const rowsOf = (table: typeof marks | typeof labels, condition = sql`true`) =>
    db
      .select({ id: table.id })
      .from(table)
      .innerJoin(branches, eq(branches.id, table.branchId))
      .innerJoin(states, eq(states.id, branches.stateId))
      .where(and(eq(states.studyId, id), condition))
      .limit(1);
  const isNoted = sql`${labels.kind} = 'person' and ${labels.note} <> ''`;
  return {
    hasMarks: Boolean(rowsOf(marks).get() ?? rowsOf(labels, isNoted).get()),
    hasRuns: Boolean(db.select({ id: runs.id }).from(runs).where(eq(runs.studyId, id)).limit(1).get()),
  };
}
