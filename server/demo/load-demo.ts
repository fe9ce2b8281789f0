import type { Db } from "@/db/open-db";
import { findStudy } from "@/db/studies";
import { type WriteOptions, write } from "@/db/write";
import { UserError } from "@/server/study/user-error";
import { DEMO_STUDY, demoRecords } from "./demo-records";

/** Stores the demo as the study `name`. Loading it again keeps the labels that were added since. */
export function loadDemo(db: Db, name = DEMO_STUDY, options?: WriteOptions): Promise<void> {
  return write(
    db,
    (writer) => {
      const existing = findStudy(writer.db, name);
      if (existing && !existing.simulated) {
        throw new UserError(`"${name}" holds real data, so the demo was not added to it. Name another with --study.`);
      }
      for (const record of demoRecords()) {
        if (record.type === "study") writer.putStudy({ ...record, name });
        else writer.study(name).put(record);
      }
    },
    options,
  );
}
