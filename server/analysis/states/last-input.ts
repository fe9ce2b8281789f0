import { excerptOf } from "@/server/analysis/transcript/excerpt";
import { loadTranscript } from "@/server/analysis/transcript/load-transcript";
import type { StateRef } from "@/server/core/study/cuts";
import type { StudyReader } from "@/server/core/study/study-reader";

const LONGEST = 280;

/** What a state's model has read, in a few lines: the text around an injection, or else the start of its last input. */
export function lastInput(reader: StudyReader, ref: StateRef): { text: string | null } {
  const inputs = loadTranscript(reader, ref).flatMap(({ role, parts }) =>
    parts.filter(({ kind }) => role !== "assistant" || kind === "result"),
  );
  const part = inputs.findLast(({ injected }) => injected.length > 0) ?? inputs.at(-1);
  if (!part?.text.trim()) return { text: null };
  const { start: injectedAt = 0, end: injectedEnd = 0 } = part.injected[0] ?? {};
  const start = Math.max(0, Math.min(injectedAt, injectedEnd - LONGEST));
  const shown = excerptOf(part.text, start, start + LONGEST).text;
  const [before, after] = [start > 0, start + LONGEST < part.text.length].map((isCut) => (isCut ? "…" : ""));
  return { text: `${before}${shown.replace(/\s+/g, " ").trim()}${after}` };
}
