import { mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import Database from "better-sqlite3";
import { type BetterSQLite3Database, drizzle } from "drizzle-orm/better-sqlite3";
import { closeUntouched } from "./close-untouched";
import { explainFailure } from "./explain-failure";
import { type MigrateOptions, migrate } from "./migrate";

export type Db = BetterSQLite3Database & { $client: Database.Database };

export function databasePath(given?: string): string {
  return resolve(given || process.env.FORKPOINT_DB || "forkpoint.db");
}

/** Opens a database for reading, creating or migrating it as needed. Changes go through `write`. */
export function openDb(path: string, options?: MigrateOptions): Db {
  let sqlite: Database.Database | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true });
    sqlite = new Database(path, { timeout: 10_000 });
    migrate(sqlite, options);
    return drizzle(sqlite);
  } catch (error) {
    if (sqlite) closeUntouched(sqlite);
    throw explainFailure(error, path);
  }
}

/** Runs several reads against one moment of the database, whatever another process commits meanwhile. */
export function snapshot<T>(db: Db, read: () => T): T {
  return db.$client.inTransaction ? read() : db.$client.transaction(read)();
}
