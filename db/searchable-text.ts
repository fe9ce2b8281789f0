import type { Database } from "better-sqlite3";
import { type Message, messageText } from "@/server/study/message";
import type { Series } from "@/server/study/records";

export type Searchable = {
  text: string;
  /** Present for the text of a continuation. */
  cut?: { series: Series; f: number };
};

type SampleRow = { reasoning: string | null; messages: string | null; error: string | null };

/** Returns a function that streams the text of a branch and its continuations, or, for branch 0, of the state. */
export function searchableText(sqlite: Database): (stateId: number, branchId: number) => Generator<Searchable> {
  const stateRow = sqlite.prepare<[number], { key: string; factors: string | null; context: string | null }>(
    "select key, factors, context from states where id = ?",
  );
  const branchRow = sqlite.prepare<[number], SampleRow>("select reasoning, messages, error from branches where id = ?");
  const continuationIds = sqlite
    .prepare<[number], number>(
      "select continuations.id from cuts join continuations on cut_id = cuts.id where branch_id = ?",
    )
    .pluck();
  const continuationRow = sqlite.prepare<[number], SampleRow & { series: Series; f: number }>(
    "select reasoning, messages, error, series, f from continuations join cuts on cuts.id = cut_id where continuations.id = ?",
  );

  return function* (stateId, branchId) {
    if (branchId === 0) {
      const state = stateRow.get(stateId);
      if (!state) return;
      for (const text of messageTexts(state.context)) yield { text };
      yield { text: [state.key, ...Object.values(JSON.parse(state.factors ?? "{}"))].join(" ") };
      return;
    }
    for (const text of sampleTexts(branchRow.get(branchId))) yield { text };
    // Row by row: the indexer writes between rows, which an open cursor forbids.
    for (const id of continuationIds.all(branchId)) {
      const row = continuationRow.get(id);
      if (row) for (const text of sampleTexts(row)) yield { text, cut: { series: row.series, f: row.f } };
    }
  };
}

function messageTexts(json: string | null): string[] {
  const messages: Message[] = json ? JSON.parse(json) : [];
  return messages.map(messageText);
}

function sampleTexts(row: SampleRow | undefined): string[] {
  if (!row) return [];
  return [row.reasoning ?? "", ...messageTexts(row.messages), row.error ?? ""].filter(Boolean);
}
