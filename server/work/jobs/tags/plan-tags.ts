import { group, pairs, range } from "d3-array";
import { readMarks } from "@/db/read/marks";
import { readBranch, readCutPositions } from "@/db/read/read-state";
import { findStudy } from "@/db/read/studies";
import { type BranchRef, isPlanned } from "@/server/core/study/cuts";
import type { Mark } from "@/server/core/study/marks";
import { codePointLength, cutOffset } from "@/server/core/study/offsets";
import type { RecordOf } from "@/server/core/study/records";
import { UserError } from "@/server/core/study/user-error";
import { requireModelConfig } from "@/server/sampling/models/model-config";
import { matchFinder } from "@/server/sampling/scoring/count-matches";
import { hashOf } from "@/server/sampling/scoring/monitors/monitor-input";
import type { Excerpt } from "@/server/sampling/scoring/taggers/ask-tagger";
import { type ModelTagger, type Tagger, UNKNOWN_TAG } from "@/server/sampling/scoring/taggers/tagger-config";
import type { Plan } from "@/server/work/jobs/plan/plan";
import { sentenceCuts } from "@/server/work/jobs/plan/sentence-cuts";
import { isFailed, storedStates } from "@/server/work/jobs/plan/stored";

/** Code points of a branch's reasoning. */
export type Range = { start: number; end: number };

/** One unit of work: a pattern's matches in a branch, or the sentences of one call. */
export type Batch = { ref: BranchRef; ranges: Range[] };

/** `stale` are the branches whose marks were made on text that they no longer have. */
export type TagWork = { batches: Batch[]; stale: BranchRef[] };

const SENTENCES_A_CALL = 20;
const LONGEST_SENTENCE = 600;
const BEFORE = 400;
const MOST_MATCHES = 500_000;

/** A hash of what decides a tagger's tags. */
export function definitionOf({ config }: Plan, tagger: Tagger): string {
  if (tagger.kind === "pattern") return hashOf(tagger);
  return hashOf({ kinds: tagger.kinds, model: requireModelConfig(config.models, tagger.model).model ?? tagger.model });
}

export function markOf({ state, branch }: BranchRef, { start, end }: Range, by: string, { kind }: Tagger) {
  return { type: "mark", state, branch, id: `at-${start}`, by, kind, start, end } satisfies RecordOf<"mark">;
}

/** What a tagger has still to mark. Marks of another definition count for nothing. */
export function missingTags(plan: Plan, name: string, tagger: Tagger): TagWork {
  const { db, config } = plan;
  const definition = definitionOf(plan, tagger);
  const all = findStudy(db, config.study) ? readMarks(db, config.study, { by: name, kind: tagger.kind }) : [];
  const stored = group(
    all.filter((mark) => mark.definition === definition),
    ({ state }) => state,
    ({ branch }) => branch,
  );
  const missing = tagger.kind === "pattern" ? missingMatches(plan, tagger.pattern) : missingSentences(plan);
  const work: TagWork = { batches: [], stale: [] };
  for (const state of storedStates(plan)) {
    for (const branch of state.branches) {
      const ref = { study: config.study, state: state.id, branch: branch.id };
      const marks = stored.get(state.id)?.get(branch.id) ?? [];
      const isStale = marks.some(({ detached }) => detached);
      if (isStale) work.stale.push(ref);
      if (!branch.length || isFailed(branch)) continue;
      if (tagger.kind === "model" && tagger.onlyCut && !branch.cuts?.some(({ series }) => isPlanned(series))) continue;
      for (const ranges of missing(ref, isStale ? [] : marks)) work.batches.push({ ref, ranges });
    }
  }
  return work;
}

type Missing = (ref: BranchRef, marks: Mark[]) => Range[][];

function missingMatches({ db }: Plan, pattern: string): Missing {
  const find = matchFinder(pattern);
  let matches = 0;
  return (ref, marks) => {
    const text = readBranch(db, ref).reasoning ?? "";
    let [index, offset] = [0, 0];
    const offsetAt = (next: number) => {
      offset += codePointLength(text.slice(index, next));
      index = next;
      return offset;
    };
    const found = find(text).map(([from, to]) => ({ start: offsetAt(from), end: offsetAt(to) }));
    matches += found.length;
    if (matches > MOST_MATCHES)
      throw new UserError(`The pattern ${pattern} matches over ${MOST_MATCHES.toLocaleString("en")} times. Narrow it.`);
    const marked = new Set(marks.map(({ start }) => start));
    const ranges = found.filter(({ start }) => !marked.has(start));
    return ranges.length ? [ranges] : [];
  };
}

/** A call's sentences are neighbours. A branch that was begun keeps its division, even if it has been cut since. */
function missingSentences(plan: Plan): Missing {
  return (ref, marks) => {
    const isMarked = ({ start, end }: Range) => marks.some((mark) => mark.start < end && start < mark.end);
    const sentences = [
      ...sentencesToTag(plan, ref).flatMap((each) => (isMarked(each) ? [] : { ...each, isDue: true })),
      ...marks.map(({ start, end, tags }) => ({ start, end, isDue: plan.retryErrors && tags.includes(UNKNOWN_TAG) })),
    ].sort((a, b) => a.start - b.start);
    const runs: Range[][] = [[]];
    for (const { start, end, isDue } of sentences) {
      if (isDue) runs.at(-1)?.push({ start, end });
      else runs.push([]);
    }
    return runs.flatMap((run) =>
      range(0, run.length, SENTENCES_A_CALL).map((first) => run.slice(first, first + SENTENCES_A_CALL)),
    );
  };
}

/** Without the space around them. Where a branch is cut at about every sentence, those cuts say where its sentences end. */
function sentencesToTag({ db }: Plan, ref: BranchRef): Range[] {
  const branch = readBranch(db, ref);
  const letters = [...(branch.reasoning ?? "")];
  const own = sentenceCuts(branch).map(({ offset }) => offset);
  const planned = readCutPositions(db, ref).filter(({ series }) => isPlanned(series));
  const cut = planned.map((each) => cutOffset(each, letters.length));
  const isAtSentence = (offset: number) =>
    offset === 0 ||
    letters[offset] === "\n" ||
    /[.!?:。！？]\W*$|\n\s*$/.test(letters.slice(Math.max(0, offset - 4), offset).join(""));
  const isCutBySentence = 2 * cut.filter(isAtSentence).length > Math.max(own.length, 1.5 * cut.length);
  const ends = isCutBySentence ? [...new Set([0, ...cut, letters.length])].sort((a, b) => a - b) : own;
  return pairs(ends).flatMap(([start, end]) => {
    while (start < end && !letters[start]?.trim()) start++;
    while (start < end && !letters[end - 1]?.trim()) end--;
    return start < end ? { start, end } : [];
  });
}

/** Only reasoning, and none after the last sentence: neither the answer nor an outcome can colour a tag. */
export function excerptOf({ db }: Plan, { ref, ranges }: Batch): Excerpt {
  const letters = [...(readBranch(db, ref).reasoning ?? "")];
  const first = ranges[0]?.start ?? 0;
  return {
    before: letters
      .slice(Math.max(0, first - BEFORE), first)
      .join("")
      .trim(),
    sentences: ranges.map(({ start, end }) => letters.slice(start, Math.min(end, start + LONGEST_SENTENCE)).join("")),
  };
}

const CHARACTERS_A_TOKEN = 4;
const TYPICAL = { sentenceTokens: 20, promptTokens: 170, framingTokens: 5, replyTokens: 9 };

/** The calls and tokens of a model's batches, and of `coming` branches of so many tokens of reasoning each. */
export function sizeOf({ kinds }: ModelTagger, batches: Batch[], coming = { branches: 0, tokens: 0 }) {
  const each = Math.ceil(coming.tokens / TYPICAL.sentenceTokens);
  const calls = batches.length + coming.branches * Math.ceil(each / SENTENCES_A_CALL);
  let sentences = coming.branches * each;
  let characters = calls * JSON.stringify(kinds).length + coming.branches * coming.tokens * CHARACTERS_A_TOKEN;
  for (const { ranges } of batches) {
    sentences += ranges.length;
    characters += Math.min(BEFORE, ranges[0]?.start ?? 0);
    for (const { start, end } of ranges) characters += Math.min(end - start, LONGEST_SENTENCE);
  }
  return {
    calls,
    inputTokens: characters / CHARACTERS_A_TOKEN + calls * TYPICAL.promptTokens + sentences * TYPICAL.framingTokens,
    outputTokens: sentences * TYPICAL.replyTokens,
  };
}
