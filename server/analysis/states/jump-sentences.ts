import { z } from "zod";
import { excerptOf } from "@/server/analysis/transcript/excerpt";
import { turnsOf } from "@/server/core/study/branch-turns";
import { type BranchRef, cutId, PLANNED_SERIES, type Series } from "@/server/core/study/cuts";
import { codePointLength, cutOffset, indexOfOffset } from "@/server/core/study/offsets";
import { type SearchStep, stepSchema } from "@/server/core/study/searches";
import type { StudyReader } from "@/server/core/study/study-reader";
import { actionText } from "./describe-cut";
import { findState } from "./describe-state";
import { cutCounts, withCuts, writtenJumps } from "./q-curve";

const stateRef = z.object({ study: z.string(), state: z.string() });

export const jumpSentenceSchema = stateRef.extend({
  branch: z.string(),
  series: z.enum(PLANNED_SERIES),
  from: z.number(),
  to: z.number(),
  /** For a jump that a search confirmed, which may lie in any turn. */
  confirmed: stepSchema.pick({ turn: true, part: true, from: true, to: true }).optional(),
});

export const laneSentencesSchema = stateRef.extend({
  outcome: z.string().optional(),
  series: z.enum(PLANNED_SERIES),
  branches: z.array(z.string()).max(100),
});

const LONGEST = 600;

/** Reads a branch once. The function gives its text between two cuts on one line, or null where none was kept. */
function textBetweenCuts(reader: StudyReader, ref: BranchRef, series: Series) {
  const { reasoning, length } = reader.branch(ref);
  const cuts = reader.annotations(ref).cuts.filter((cut) => cut.series === series);
  return (from: number, to: number): string | null => {
    const [first, last] = [from, to].map((f) => cuts.find((cut) => cut.f === f));
    if (reasoning === null || !first || !last) return null;
    const [start, end] = [first, last].map((cut) => indexOfOffset(reasoning, cutOffset(cut, length ?? 0)));
    // A cut at a fraction falls between any two tokens, so the text may begin inside a sentence.
    const isInside = /[\p{L}\p{N},] *$/u.test(reasoning.slice(0, start).slice(-8));
    return `${isInside ? "…" : ""}${oneLine(reasoning.slice(start, end))}`;
  };
}

function oneLine(whole: string): string {
  const text = whole.replace(/\s+/g, " ").trim();
  return text.length > LONGEST ? `${excerptOf(text, 0, LONGEST).text}…` : text;
}

/** The sentence that a search tested or, for any other step, what its turn said and called. */
function textOfStep(
  reader: StudyReader,
  ref: BranchRef,
  { turn, part, from, to }: Pick<SearchStep, "turn" | "part" | "from" | "to">,
) {
  const branch = reader.branch(ref);
  const message = turnsOf(branch)[turn - 1];
  if (part !== "sentence") return message ? oneLine(actionText({ ...message, reasoning: undefined })) : null;
  const reasoning = turn === 1 ? branch.reasoning : message?.reasoning;
  const { cuts } = reader.annotations(ref);
  const [first, last] = [from, to].map((place) => place && cuts.find((cut) => cutId(cut) === cutId(place)));
  if (!reasoning || !first || !last) return null;
  const [start, end] = [first, last].map((cut) => indexOfOffset(reasoning, cutOffset(cut, codePointLength(reasoning))));
  return oneLine(reasoning.slice(start, end));
}

/** The text that one jump crossed. A list asks for it row by row, so that it reads only what it shows. */
export function jumpSentence(
  reader: StudyReader,
  { series, from, to, confirmed, ...ref }: z.infer<typeof jumpSentenceSchema>,
) {
  return { text: confirmed ? textOfStep(reader, ref, confirmed) : textBetweenCuts(reader, ref, series)(from, to) };
}

/** For the lanes on one page of a tree: the text of each jump that is written out, by the cut that it ends at. */
export function laneSentences(reader: StudyReader, { branches, series, ...ref }: z.infer<typeof laneSentencesSchema>) {
  const { state, outcome } = findState(reader, ref);
  return state.branches
    .filter(({ id }) => branches.includes(id))
    .map((branch) => {
      const counts = (branch.cuts ?? []).flatMap((cuts) =>
        cuts.series === series ? cutCounts(branch, outcome, cuts) : [],
      );
      const between = textBetweenCuts(reader, { ...ref, branch: branch.id }, series);
      const jumps = writtenJumps(withCuts({ id: branch.id, counts }).cuts);
      return { branch: branch.id, jumps: jumps.map(({ id, f, move }) => ({ cut: id, text: between(move.since, f) })) };
    });
}
