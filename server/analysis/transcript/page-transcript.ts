import type { Db } from "@/db/open-db";
import { locatePhrase } from "@/server/study/locate";
import { NotFoundError } from "@/server/study/user-error";
import { excerptOf, excerpts } from "./excerpt";
import { loadTranscript, type MarkedTurn, type Source } from "./load-transcript";

const PAGE_SIZE = 40;
const MORE_TEXT = 50_000;

/**
 * One page of a transcript, with long texts folded. `find` is looked for in all of it, folded or not. Without a
 * page, the one that holds the first match is given.
 */
export function pageTranscript(db: Db, { page, find, ...source }: Source & { page?: number | null; find: string }) {
  const turns = loadTranscript(db, source);
  const where = (test: (part: MarkedTurn["parts"][number]) => boolean) =>
    turns.flatMap((turn, index) => (turn.parts.some(test) ? [index] : []));
  const foundAt = find ? where((part) => locatePhrase(`${part.tool ?? ""}\n${part.text}`, find, 1).length > 0) : [];
  const lastPage = Math.max(0, Math.ceil(turns.length / PAGE_SIZE) - 1);
  const shown = Math.min(page ?? Math.floor((foundAt[0] ?? 0) / PAGE_SIZE), lastPage);
  const first = shown * PAGE_SIZE;

  return {
    total: turns.length,
    page: shown,
    pageSize: PAGE_SIZE,
    foundAt,
    injectedAt: where((part) => part.injected.length > 0),
    turns: turns.slice(first, first + PAGE_SIZE).map((turn, index) => foldTurn(turn, first + index, find)),
  };
}

export function foldTurn({ role, parts }: MarkedTurn, index: number, find: string) {
  return {
    index,
    role,
    parts: parts.map(({ text, ...part }) => ({
      ...part,
      length: text.length,
      excerpts: excerpts(text, [...part.injected, ...locatePhrase(text, find)]),
    })),
  };
}

export type FoldedTurn = ReturnType<typeof foldTurn>;

/** The next stretch of a folded text. */
export function unfold(
  db: Db,
  { turn, part, start, end, ...source }: Source & Record<"turn" | "part" | "start" | "end", number>,
) {
  const text = loadTranscript(db, source)[turn]?.parts[part]?.text;
  if (text === undefined) throw new NotFoundError("That message is no longer there. Reload the page.");
  return excerptOf(text, start, Math.min(end, start + MORE_TEXT));
}
