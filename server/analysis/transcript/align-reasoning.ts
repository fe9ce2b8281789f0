import { range, sum } from "d3-array";
import { diffArrays } from "diff";
import type { Span } from "@/server/core/study/locate";

/** `same`: word for word. `alike`: a sentence each, with many words in common. `apart`: no counterpart was found. */
type RowKind = "same" | "alike" | "apart";
export type AlignedRow = { kind: RowKind; left: Span; right: Span };

/** The rows cover both texts in order. `changed` holds the words that differ in sentences that are nearly the same. */
export type Alignment = {
  rows: AlignedRow[];
  /** How many sentences both begin with. If any, they are the first row. */
  sharedStart: number;
  changed: Record<"left" | "right", Span[]>;
};

/** Cosines of the sentences' weighted words. */
const ALIKE = 0.25;
const NEARLY_SAME = 0.6;
/** Longer texts are aligned several sentences at a time, since the work grows with the product of their lengths. */
const MOST_UNITS = 600;
const MOST_WORD_EDITS = 60;

const SENTENCES = new Intl.Segmenter("en", { granularity: "sentence" });
const WORDS = new Intl.Segmenter("en", { granularity: "word" });

/**
 * Sets two reasonings side by side. Samples of one prompt seldom repeat a sentence exactly, so after their shared start
 * sentences are paired by the words that they have in common, in the order that makes the pairs most alike in total.
 */
export function alignReasoning(left: string, right: string): Alignment {
  const [allLeft, allRight] = [sentenceSpans(left), sentenceSpans(right)];
  const isSame = (a?: Span, b?: Span) =>
    a && b && left.slice(a.start, a.end).trim() === right.slice(b.start, b.end).trim();
  let sharedStart = 0;
  while (isSame(allLeft[sharedStart], allRight[sharedStart])) sharedStart += 1;

  const rows: AlignedRow[] = [];
  const changed: Alignment["changed"] = { left: [], right: [] };
  const addUntil = (kind: RowKind, leftEnd: number, rightEnd: number) => {
    const last = rows.at(-1);
    const row = {
      kind,
      left: { start: last?.left.end ?? 0, end: leftEnd },
      right: { start: last?.right.end ?? 0, end: rightEnd },
    };
    if (row.left.start < leftEnd || row.right.start < rightEnd) rows.push(row);
  };
  addUntil("same", allLeft[sharedStart - 1]?.end ?? 0, allRight[sharedStart - 1]?.end ?? 0);

  const size = Math.ceil(Math.max(allLeft.length - sharedStart, allRight.length - sharedStart, 1) / MOST_UNITS);
  const lefts = unitsOf(left, allLeft.slice(sharedStart), size);
  const rights = unitsOf(right, allRight.slice(sharedStart), size);
  for (const { a, b, similarity } of bestPairs(lefts, rights)) {
    addUntil("apart", a.start, b.start);
    addUntil(isSame(a, b) ? "same" : "alike", a.end, b.end);
    if (similarity < NEARLY_SAME) continue;
    const [removed, added] = changedWords(a.words, b.words);
    changed.left.push(...removed);
    changed.right.push(...added);
  }
  addUntil("apart", left.length, right.length);
  return { rows, sharedStart, changed };
}

/** Blank lines go with the sentence before them, and a list's number with the one after. */
function sentenceSpans(text: string): Span[] {
  const spans: Span[] = [];
  let isOpen = false;
  for (const { segment, index } of SENTENCES.segment(text)) {
    const [last, end] = [spans.at(-1), index + segment.length];
    if (last && (isOpen || !segment.trim())) last.end = end;
    else spans.push({ start: index, end });
    isOpen = /^\s*\d+\. *$/.test(segment) || (index === 0 && !segment.trim());
  }
  return spans;
}

type Word = Span & { key: string };
type Unit = Span & { words: Word[] };

function unitsOf(text: string, sentences: Span[], size: number): Unit[] {
  return range(0, sentences.length, size).map((first) => {
    const group = sentences.slice(first, first + size);
    const [start, end] = [group[0]?.start ?? 0, group.at(-1)?.end ?? 0];
    const words: Word[] = [];
    for (const { segment, index, isWordLike } of WORDS.segment(text.slice(start, end))) {
      if (isWordLike)
        words.push({ start: start + index, end: start + index + segment.length, key: segment.toLowerCase() });
    }
    return { start, end, words };
  });
}

/** The cosine of every left unit with every right one, row by row. A word weighs less the more units have it. */
function similarities(lefts: Unit[], rights: Unit[]): Float64Array {
  const holders = new Map<string, [number[], number[]]>();
  for (const side of [0, 1] as const) {
    for (const [index, { words }] of (side ? rights : lefts).entries()) {
      for (const key of new Set(words.map((word) => word.key))) {
        const lists = holders.get(key) ?? [[], []];
        holders.set(key, lists);
        lists[side].push(index);
      }
    }
  }
  const weightOf = (key: string) =>
    Math.log(1 + (lefts.length + rights.length) / sum(holders.get(key) ?? [], ({ length }) => length));
  const norm = ({ words }: Unit) => Math.sqrt(sum(new Set(words.map(({ key }) => key)), weightOf));
  const [leftNorms, rightNorms] = [lefts.map(norm), rights.map(norm)];
  const cosines = new Float64Array(lefts.length * rights.length);
  for (const [key, [inLeft, inRight]] of holders) {
    const weight = weightOf(key);
    for (const i of inLeft) {
      for (const j of inRight) {
        const cell = i * rights.length + j;
        cosines[cell] = (cosines[cell] ?? 0) + weight / ((leftNorms[i] ?? 1) * (rightNorms[j] ?? 1));
      }
    }
  }
  return cosines;
}

/** The pairs, in order on both sides, with the greatest total similarity: Needleman-Wunsch with free gaps. */
function bestPairs(lefts: Unit[], rights: Unit[]) {
  const cosines = similarities(lefts, rights);
  const cosine = (i: number, j: number) => cosines[i * rights.length + j] ?? 0;
  const totals = new Float64Array((lefts.length + 1) * (rights.length + 1));
  const from = (i: number, j: number) => totals[i * (rights.length + 1) + j] ?? 0;
  const paired = (i: number, j: number) => (cosine(i, j) >= ALIKE ? cosine(i, j) + from(i + 1, j + 1) : -1);
  for (let i = lefts.length - 1; i >= 0; i--) {
    for (let j = rights.length - 1; j >= 0; j--) {
      totals[i * (rights.length + 1) + j] = Math.max(paired(i, j), from(i + 1, j), from(i, j + 1));
    }
  }
  const pairs: { a: Unit; b: Unit; similarity: number }[] = [];
  for (let [i, j] = [0, 0]; ; ) {
    const [a, b] = [lefts[i], rights[j]];
    if (!a || !b) return pairs;
    if (from(i, j) === paired(i, j)) pairs.push({ a, b, similarity: cosine(i++, j++) });
    else if (from(i, j) === from(i + 1, j)) i += 1;
    else j += 1;
  }
}

function changedWords(left: Word[], right: Word[]): [Span[], Span[]] {
  const changes = diffArrays(left, right, { comparator: (a, b) => a.key === b.key, maxEditLength: MOST_WORD_EDITS });
  const spans = (kind: "removed" | "added") =>
    (changes ?? []).flatMap(({ value, [kind]: isOfKind }) =>
      isOfKind ? { start: value[0]?.start ?? 0, end: value.at(-1)?.end ?? 0 } : [],
    );
  return [spans("removed"), spans("added")];
}
