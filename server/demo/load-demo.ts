import { join } from "node:path";
import type { Db } from "@/db/open-db";
import { packageRoot } from "@/db/package-root";
import { findStudy } from "@/db/studies";
import { importPaths } from "@/server/import/import-paths";
import type { ImportOptions } from "@/server/import/import-records";
import { UserError } from "@/server/study/user-error";

export const DEMO_STUDY = "demo";

/** Imports the study that examples/demo.yaml recorded. Loading it again keeps the labels that were added since. */
export async function loadDemo(db: Db, options: ImportOptions = {}) {
  const existing = findStudy(db, options.study ?? DEMO_STUDY);
  if (existing && existing.extra?.demo !== true) {
    throw new UserError(`"${existing.name}" holds other data, so the demo was not added. Name another with --study.`);
  }
  return importPaths(db, ["demo.jsonl.gz"], { ...options, root: join(packageRoot(), "examples") });
}
