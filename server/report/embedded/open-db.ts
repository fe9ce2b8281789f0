import type { Db } from "@/db/open-db";
import type { ReportData } from "@/server/report/report-data";

// In a report's bundle, this folder's open-db, load-digest, read-state, search and studies take the place of the files
// of db/ with those names. The analysis only passes its `db` on to them, so there it can be the report's data.

export const asDb = (data: ReportData) => data as unknown as Db;
export const dataOf = (db: Db) => db as unknown as ReportData;

export function snapshot<T>(_db: Db, read: () => T): T {
  return read();
}
