import type { Db } from "@/db/connection";
import { readerOf } from "@/db/read/reader-of";
import { search } from "@/db/read/search";
import { studyNames } from "@/db/read/studies";
import { listRuns } from "@/db/write/runs";
import { listTokens } from "@/db/write/tokens";
import { catalogOf } from "@/server/analysis/catalog";
import { listEdits } from "@/server/analysis/edits/list-edits";
import { studyMetrics } from "@/server/analysis/metrics/study-metrics";
import { describeTree } from "@/server/analysis/states/describe-state";
import { isFixed } from "@/server/core/study/cuts";
import type { StudyReader } from "@/server/core/study/study-reader";
import { exportStudy } from "@/server/work/export/export-study";
import { listTried } from "@/server/work/jobs/try-monitor";
import { listTaggers } from "@/server/work/jobs/try-tagger";

const WORDS = ["the", "instruction", "invoice", "请"];

/**
 * What a user sees of a database. `exported` holds every record, `studies` what follows from those, and `history` what
 * no export holds. A fixture is compared on the keys that it has, so keys may be added here, and none renamed.
 */
export async function findingsOf(db: Db) {
  const names = studyNames(db);
  let exported = "";
  for (const study of names) for await (const chunk of exportStudy(db, study, "jsonl")) exported += chunk;
  const ofEach = (find: (db: Db, study: string) => object) =>
    Object.fromEntries(names.map((study) => [study, JSON.parse(JSON.stringify(find(db, study)))]));
  return { exported, studies: ofEach(viewsOf), history: { studies: ofEach(runsOf), tokens: listTokens(db) } };
}

function viewsOf(db: Db, study: string) {
  const [reader, scope] = [readerOf(db), { study, where: [] }];
  const fixed = catalogOf(reader.digest(study)).series.filter(isFixed);
  return {
    metrics: lasting(studyMetrics(reader, scope)),
    atFixedPositions: Object.fromEntries(
      fixed.map((series) => {
        const { curve, monitors } = studyMetrics(reader, { ...scope, series });
        return [series, lasting({ curve, monitors })];
      }),
    ),
    found: Object.fromEntries(WORDS.map((word) => [word, [...search(db, study, [word]).keys()].sort()])),
    edits: lasting(listEdits(reader, { ...scope, offset: 0 })),
    branches: branchesOf(reader, study),
    marks: reader.marks(study),
    labelNotes: reader.labelNotes(study),
  };
}

/** What the State view shows and no metric counts: notes, confirmed jumps, and the cuts of searches, edits and turns. */
function branchesOf(reader: StudyReader, study: string) {
  return reader.digest(study).states.flatMap(({ id: state }) =>
    describeTree(reader, { study, state }).branches.flatMap(({ id, notes, confirmed, counts }) => {
      const cuts = counts.filter(({ ids }) => ids);
      return notes || confirmed.length || cuts.length ? lasting({ state, id, notes, confirmed, cuts }) : [];
    }),
  );
}

const runsOf = (db: Db, study: string) => ({
  runs: listRuns(db, study),
  triedMonitors: listTried(db, study),
  taggers: listTaggers(db, study),
});

/** A later version may draw its intervals, order its sums and word its notes differently. Estimates and counts last. */
function lasting(figures: object): object {
  const keep = (key: string, value: unknown) => {
    const isWording = key === "notes" ? typeof value !== "number" : ["note", "reason"].includes(key);
    if (isWording || ["low", "high", "strength", "revision"].includes(key)) return undefined;
    return typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(9)) : value;
  };
  return JSON.parse(JSON.stringify(figures, keep));
}
