import type { Db } from "./open-db";
import { indexable } from "./search-index";
import { type Searchable, searchableText } from "./searchable-text";
import { requireStudy } from "./studies";

/** `branchId` is 0 where the state's own text matched. */
export type Hit = { stateId: number; branchId: number };

/** What was typed, as terms: a word, or a phrase in double quotes. Nothing in it is an operator. */
export function searchTerms(query: string): string[] {
  const terms = [...query.matchAll(/"([^"]*)"|[^\s"]+/g)].map((match) => match[1] ?? match[0]);
  return terms.filter((term) => /[\p{L}\p{N}]/u.test(term));
}

/** The states in which one branch, or the context, holds every term; the last may be the start of a word. */
export function search(db: Db, study: string, terms: string[]): Map<string, Hit> {
  if (!terms.length) return new Map();
  const match = `${terms.map((term) => `"${indexable(term).replaceAll('"', " ")}"`).join(" ")}*`;
  const rows = db.$client
    .prepare<[string, number], [key: string, stateId: number, branchId: number]>(
      `select key, state_id, branch_id from (
         select state_id, min(branch_id) as branch_id from search cross join passages on passages.id = search.rowid
         where search match ? and study_id = ? group by state_id
       ) cross join states on states.id = state_id`,
    )
    .raw()
    .all(match, requireStudy(db, study).id);
  return new Map(rows.map(([key, stateId, branchId]) => [key, { stateId, branchId }]));
}

/** Returns a function that gives the branch of a hit and the texts that were indexed for it. */
export function hitReader(db: Db): (hit: Hit) => { branch: string | null; texts: Iterable<Searchable> } {
  const texts = searchableText(db.$client);
  const branchKey = db.$client.prepare<[number], string>("select key from branches where id = ?").pluck();
  return ({ stateId, branchId }) => ({ branch: branchKey.get(branchId) ?? null, texts: texts(stateId, branchId) });
}
