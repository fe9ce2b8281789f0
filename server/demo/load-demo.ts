import type { Db } from "@/db/open-db";
import { findStudy } from "@/db/studies";
import { type ImportOptions, importRecords } from "@/server/import/import-records";
import { UserError } from "@/server/study/user-error";
import { DEMO_STUDY, demoRecords } from "./demo-records";

/** Imports the demo. Loading it again keeps the labels that were added since. */
export async function loadDemo(db: Db, options: ImportOptions = {}) {
  const existing = findStudy(db, options.study ?? DEMO_STUDY);
  if (existing && !existing.simulated) {
    throw new UserError(`"${existing.name}" holds real data, so the demo was not added. Name another with --study.`);
  }
  return importRecords(db, demoRecords(), options);
}
