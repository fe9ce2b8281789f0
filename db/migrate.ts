import { join } from "node:path";
import type { Database } from "better-sqlite3";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { UserError } from "@/server/study/user-error";
import { packageRoot } from "./package-root";

/** "FkPt", in the file header's slot for the owning program. */
const APPLICATION_ID = 0x466b5074;

const allMigrations = () => readMigrationFiles({ migrationsFolder: join(packageRoot(), "db", "migrations") });

/** The migrations that the file lacks. Throws if it is not ours to open. */
export function pendingMigrations(sqlite: Database, migrations = allMigrations()) {
  const version = Number(sqlite.pragma("user_version", { simple: true }));
  const { owner, tables } = sqlite
    .prepare<[], { owner: number; tables: number }>(
      "select application_id as owner, (select count(*) from sqlite_schema) as tables from pragma_application_id",
    )
    .get() ?? { owner: 0, tables: 0 };
  if (tables > 0 && owner !== APPLICATION_ID) {
    throw new UserError(`${sqlite.name} is another program's database. Choose another file with --db.`);
  }
  if (version > migrations.length) {
    throw new UserError(`${sqlite.name} was written by a later Forkpoint. Upgrade to open it; it was not changed.`);
  }
  return migrations.slice(version);
}

/**
 * Applies the drizzle migrations that the file lacks. Drizzle's own runner reads the version before it takes the
 * write lock, so two processes that open a new file together would both try to create the tables.
 */
export function migrate(sqlite: Database): void {
  const migrations = allMigrations();
  const pending = () => pendingMigrations(sqlite, migrations);
  if (pending().length === 0) return;

  sqlite.pragma("journal_mode = wal");
  const upgrade = sqlite.transaction(() => {
    for (const statement of pending().flatMap(({ sql }) => sql)) sqlite.exec(statement);
    sqlite.pragma(`application_id = ${APPLICATION_ID}`);
    sqlite.pragma(`user_version = ${migrations.length}`);
  });
  upgrade.immediate();
}
