import { loadDigest } from "@/db/load-digest";
import { type Db, snapshot } from "@/db/open-db";
import { studyNames } from "@/db/studies";
import { catalogOf } from "./catalog";
import { countStudy } from "./counts";
import { resolveOutcome } from "./resolve-outcome";

/** Every study, with its counts for its default outcome. */
export function listStudies(db: Db) {
  return snapshot(db, () =>
    studyNames(db).map((name) => {
      const study = loadDigest(db, name);
      const { description, selection, simulated, monitors } = catalogOf(study);
      const outcome = resolveOutcome(study);
      const counts = countStudy(study.states, outcome);
      return {
        name,
        description,
        outcome: outcome.id,
        selection,
        simulated,
        counts,
        monitors: monitors.map((m) => m.name),
      };
    }),
  );
}

export type StudySummary = ReturnType<typeof listStudies>[number];
