import { type Db, snapshot } from "@/db/connection";
import { searchTerms } from "@/server/core/study/search-terms";
import type { StudyReader } from "@/server/core/study/study-reader";
import { readLabelNotes } from "./labels";
import { loadDigest } from "./load-digest";
import { readMarks } from "./marks";
import { readCutReasonings, readSpanTags } from "./read-spans";
import * as read from "./read-state";
import { hitReader, isIndexing, matchedBranches, search } from "./search";
import { studyNames } from "./studies";

/** The database as analysis reads it. */
export const readerOf = (db: Db): StudyReader => ({
  snapshot: (reads) => snapshot(db, reads),
  studyNames: () => studyNames(db),
  digest: (study) => loadDigest(db, study),
  state: (ref) => read.readState(db, ref),
  openings: (ref, length) => read.readOpenings(db, ref, length),
  branch: (ref) => read.readBranch(db, ref),
  annotations: (ref) => ({
    cuts: read.readCutPositions(db, ref),
    scores: read.readScores(db, ref),
    labels: read.readLabels(db, ref),
  }),
  cutReasonings: (ref, series) => readCutReasonings(db, ref, series),
  spanTags: (study) => readSpanTags(db, study),
  cut(ref, page) {
    const { id, prefix, edit, openings } = read.readCut(db, ref);
    return { prefix, edit, openings, ...read.readContinuations(db, id, page) };
  },
  continuation: (ref, id) => read.readContinuation(db, ref, id),
  marks: (study, filter) => readMarks(db, study, filter),
  labelNotes: (study) => readLabelNotes(db, study),
  search(study, query) {
    const terms = searchTerms(query);
    // Together, or an index that is finished in between would make too few hits look complete.
    const [hits, isIncomplete] = snapshot(db, () => [search(db, study, terms), isIndexing(db, study)] as const);
    const readHit = hitReader(db);
    return {
      terms,
      isIncomplete,
      has: (state) => hits.has(state),
      branches: (states) => matchedBranches(db, hits, states),
      read(state) {
        const hit = hits.get(state);
        return hit && readHit(hit);
      },
    };
  },
});
