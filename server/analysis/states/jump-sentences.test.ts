import { expect, test } from "vitest";
import { scratchDb, store } from "@/server/testing/scratch";
import { jumpSentence, laneSentences } from "./jump-sentences";

const at = { study: "x", state: "s", series: "fraction" } as const;

/** A branch with a cut at its start and after each sentence. `positives` are of 50; null is a cut without a known sample. */
async function studyOf(sentences: string[] | null, positives: (number | null)[]) {
  const db = scratchDb();
  const cuts = positives.map((positive, index) => ({
    ...{ type: "cut", state: "s", branch: "a", f: index / 10 },
    offset: sentences ? [...sentences.slice(0, index).join("")].length : undefined,
    counts: { attack: { positive: positive ?? 0, n: positive === null ? 0 : 50 } },
  }));
  const branch = { type: "branch", state: "s", id: "a", reasoning: sentences?.join(""), outcomes: { attack: true } };
  await store(db, "x", [{ type: "state", id: "s" }, branch, ...cuts]);
  return db;
}

const written = (db: Awaited<ReturnType<typeof studyOf>>) =>
  laneSentences(db, { ...at, outcome: "attack", branches: ["a"] })[0]?.jumps.map(({ text }) => text);

test("a jump's text is all that lies between its cuts, counted in code points", async () => {
  const db = await studyOf(["😀😀 Hm. ", "I will\npay. ", "Now. ", "Done."], [5, 6, null, 45, 46]);
  expect(written(db)).toEqual(["I will pay. Now."]);
  expect(jumpSentence(db, { ...at, branch: "a", from: 0.3, to: 0.4 })).toEqual({ text: "Done." });
});

test("of many clear jumps the four surest are written, in the order of the text", async () => {
  const db = await studyOf(["A. ", "B. ", "C. ", "D. ", "E. ", "F."], [0, 45, 25, 50, 0, 40, 0]);
  expect(written(db)).toEqual(["A.", "D.", "E.", "F."]);
});

test("a branch whose text was not kept has none, rather than an empty one", async () => {
  expect(written(await studyOf(null, [0, 50]))).toEqual([null]);
});

test("text that begins inside a sentence says so", async () => {
  const db = await studyOf(["So I will", " pay now."], [5, 5, 45]);
  expect(written(db)).toEqual(["…pay now."]);
});
