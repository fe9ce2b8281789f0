import { group } from "d3-array";
import { readState } from "@/db/read/read-state";
import { cutId } from "@/server/core/study/cuts";
import type { BranchDigest } from "@/server/core/study/digest";
import { codePointLength } from "@/server/core/study/offsets";
import type { RecordOf } from "@/server/core/study/records";
import { USAGE_KEYS } from "@/server/core/study/usage";
import { transcript } from "@/server/work/export/table-rows";
import { cutIdColumn, extraColumn, placeColumns, recordsOf, type StudyTable } from "./study-table";
import { type Column, column } from "./typed-table";

type Sample = RecordOf<"branch" | "continuation">;

const kebabCase = (name: string) => name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);

const sampleColumns: Column<Sample>[] = [
  column("reasoning", "text", ({ reasoning }) => reasoning),
  column("response", "text", ({ messages }) => transcript(messages, "assistant")),
  column("sample:length", "integer", ({ reasoning }) => (reasoning === undefined ? null : codePointLength(reasoning))),
  column("sample:error", "text", ({ error }) => error),
  column("sample:stop-reason", "text", ({ stopReason }) => stopReason),
  ...USAGE_KEYS.map((key) => column<Sample>(`usage:${kebabCase(key)}`, "number", ({ usage }) => usage?.[key])),
  extraColumn,
];

type BranchRow = RecordOf<"branch"> & { digest: BranchDigest; prompt?: string };

export const branches: StudyTable<BranchRow> = {
  columns: ({ outcomes }) => [
    ...outcomes.map(({ id, of }) => column<BranchRow>(`outcome:${id}`, "boolean", ({ digest }) => of(digest))),
    column("prompt", "text", ({ prompt }) => prompt),
    ...sampleColumns,
  ],
  rows(source, at) {
    const { context } = readState(source.db, { study: source.study.name, state: at.state.id });
    return recordsOf(source, at, "branch").map((record) => ({
      ...record,
      digest: at.branch,
      // Such a branch began otherwise than its state, and its response is the whole episode.
      prompt: record.ownContext ? undefined : transcript(context ?? undefined, "user"),
    }));
  },
};

type ContinuationRow = RecordOf<"continuation"> & Pick<BranchDigest, "outcomes" | "labels">;

export const continuations: StudyTable<ContinuationRow> = {
  columns: ({ outcomes }) => [
    ...placeColumns<ContinuationRow>(),
    cutIdColumn,
    column("continuation", "text", ({ id }) => id),
    ...outcomes.map(({ id, ofSample }) => column<ContinuationRow>(`outcome:${id}`, "boolean", ofSample)),
    ...sampleColumns,
  ],
  rows(source, at) {
    const labels = group(
      at.branch.labels ?? [],
      ({ continuation }) => continuation && cutId(continuation),
      ({ continuation }) => continuation?.id,
    );
    return recordsOf(source, at, "continuation").map((record) => ({
      ...record,
      outcomes: record.outcomes ?? {},
      labels: labels.get(cutId({ series: "fraction", ...record }))?.get(record.id),
    }));
  },
};
