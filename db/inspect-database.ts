import Database from "better-sqlite3";
import { UserError } from "@/server/study/user-error";
import { closeUntouched } from "./close-untouched";
import { explainFailure, sqliteCode } from "./explain-failure";
import { pendingMigrations } from "./migrate";

/** The version of SQLite. Throws if its native module does not load. */
export function sqliteVersion(): string {
  return inspect(":memory:", (sqlite) => String(sqlite.prepare("select sqlite_version()").pluck().get()));
}

/** Throws unless the file is a sound database of ours that can be written. Neither creates nor upgrades it. */
export function inspectDatabase(path: string): { isOutdated: boolean } {
  return inspect(path, (sqlite) => {
    const isOutdated = pendingMigrations(sqlite).length > 0;
    const verdict = sqlite.pragma("integrity_check(1)", { simple: true });
    if (verdict !== "ok")
      throw new UserError(`${path} is damaged (${verdict}). Restore a backup, or import into a new file with --db.`);
    try {
      sqlite.exec("begin immediate; pragma user_version = 0; rollback");
    } catch (error) {
      // Another process is writing to it, which shows as much.
      if (!sqliteCode(error).startsWith("SQLITE_BUSY")) throw error;
    }
    return { isOutdated };
  });
}

function inspect<T>(path: string, look: (sqlite: Database.Database) => T): T {
  let sqlite: Database.Database | undefined;
  try {
    sqlite = new Database(path, { fileMustExist: true, timeout: 1000 });
    return look(sqlite);
  } catch (error) {
    if (sqlite) closeUntouched(sqlite);
    throw explainFailure(error, path);
  } finally {
    sqlite?.close();
  }
}
