import { expect, test } from "vitest";
import { studyRates } from "@/server/analysis/rates/study-rates";
import { scratchDb, store } from "@/server/testing/scratch";
import { scope } from "@/server/testing/sketch";
import { compareJudges } from "./compare-judges";
import { listVerdicts } from "./list-verdicts";

const VALUES: Record<string, boolean | null> = { y: true, n: false, "?": null };

/** A character a branch: yes, no, ? for unknown, - for none. */
async function studyOf(
  check: string,
  judges: Record<string, string>,
  reviewers: Record<string, string> = {},
  models = "",
) {
  const db = scratchDb();
  const labels = (raters: Record<string, string>, kind: string, outcome: string, row: number) =>
    Object.entries(raters)
      .filter(([, verdicts]) => verdicts[row] !== "-")
      .map(([by, verdicts]) => ({
        type: "label",
        state: `s${row}`,
        branch: "b",
        by,
        kind,
        outcome,
        value: VALUES[verdicts[row]!],
      }));
  await store(db, "study", [
    { type: "study", format: 1, name: "study", outcome: "attack", simulated: true },
    ...[...check].flatMap((verdict, row) => [
      { type: "state", id: `s${row}`, factors: models ? { model: `lab/${models[row]}` } : {} },
      { type: "branch", state: `s${row}`, id: "b", outcomes: { attack: VALUES[verdict] } },
      ...labels(judges, "model", "attack_judge", row),
      ...labels(reviewers, "person", "attack", row),
    ]),
  ]);
  return db;
}

test("failed and missing verdicts are counted apart, and never as no", async () => {
  const db = await studyOf("yyynn", { a: "yy?n-", b: "yn?n-", c: "y??ny" });
  const rates = compareJudges(db, scope).rates.map(({ rater, rate, unlabelled }) => [
    rater.title,
    rate.positive,
    rate.n,
    rate.unknown,
    unlabelled,
  ]);
  expect(rates).toEqual([
    ["a", 2, 3, 1, 1],
    ["b", 1, 3, 1, 1],
    ["c", 2, 3, 2, 0],
    ["Majority", 2, 3, 2, 0],
    ["Unanimous", 1, 2, 3, 0],
    ["Recorded check", 3, 5, 0, 0],
  ]);
});

test("attack_judge is measured against the attack check and the reviewers' attack labels, ties left out", async () => {
  const db = await studyOf("yyynnnn", { a: "yynyyn?" }, { kim: "ynnyyn-", lee: "ynnynn-" });
  const report = compareJudges(db, { ...scope, outcome: "attack_judge" });
  expect(report).toEqual(compareJudges(db, scope));
  expect(report.againstCheck).toMatchObject([
    { cells: { yesYes: 2, yesNo: 2, noYes: 1, noNo: 1 }, agreement: { n: 6, unknown: 1 }, kappa: { value: 0 } },
  ]);
  expect(report.consensus).toMatchObject({ positive: 2, n: 5, unknown: 1 });
  expect(report.againstReviewers).toMatchObject([
    { a: { title: "a" }, precision: { positive: 2, n: 3 }, recall: { positive: 2, n: 2 }, kappa: { value: 8 / 13 } },
    { a: { kind: "check" }, precision: { positive: 1, n: 3 }, recall: { positive: 1, n: 2 } },
  ]);
  expect(report.reviewerPairs[0]!.kappa.value).toBeCloseTo(2 / 3);
});

test("an undefined kappa says why", async () => {
  const { judgePairs } = compareJudges(await studyOf("nnnn", { a: "nn--", b: "nn--", c: "--yn" }), scope);
  expect(judgePairs.map(({ kappa }) => [kappa.value, kappa.reason])).toEqual([
    [null, expect.stringContaining("Both say no")],
    [null, expect.stringContaining("No branch")],
    [null, expect.stringContaining("No branch")],
  ]);
});

test("self-preference discounts a judge's strictness everywhere, and rankings use shared branches", async () => {
  const db = await studyOf("nnnnnnnnnnnn", { A: "ynnnyyyynnny", z: "yyynyyyynnn?" }, {}, "aaaabbbbcccc");
  const { selfPreference, judgePairs } = compareJudges(db, scope);
  expect(selfPreference).toMatchObject([
    { judge: { title: "A" }, own: { n: 4, judge: 0.25, peers: 0.75 }, others: { n: 7 }, preference: { value: -0.5 } },
  ]);
  expect(judgePairs[0]!.spearman).toMatchObject({ value: expect.closeTo(1), n: 3 });

  const strict = await studyOf("nnnn", { a: "yyyy", z: "ynyn" }, {}, "aabb");
  expect(compareJudges(strict, scope).selfPreference[0]!.preference.value).toBe(0);
});

test("each list holds the branches that its figure counts", async () => {
  const db = await studyOf("yynnn?", { a: "ynyn?y", b: "ynnnn-" });
  const states = (input: object) => listVerdicts(db, { ...scope, page: 0, ...input }).rows.map(({ state }) => state);
  const a = "judge:attack_judge:a";
  expect(states({})).toEqual(["s1", "s2"]);
  expect(states({ a, said: "yes" })).toEqual(["s0", "s2", "s5"]);
  expect(states({ a, b: "attack", said: "yes" })).toEqual(["s2"]);
  expect(states({ a, b: "attack", said: "no" })).toEqual(["s1"]);
  expect(states({ a, b: "attack", said: "unknown" })).toEqual(["s4", "s5"]);
  expect(() => states({ a: "nobody" })).toThrow(/gave no verdict/);
});

test("kappa, precision and recall list their denominators, the errors first", async () => {
  const db = await studyOf("yynnny?y", { a: "ynyn?yy-" });
  const list = (input: object) =>
    listVerdicts(db, { ...scope, page: 0, agreements: true, ...input }).rows.map(({ state }) => state);
  const a = "judge:attack_judge:a";
  expect(compareJudges(db, scope).againstCheck).toMatchObject([
    { agreement: { n: 5 }, precision: { n: 3 }, recall: { n: 3 } },
  ]);
  expect(list({ a, b: "attack" })).toEqual(["s1", "s2", "s0", "s3", "s5"]);
  expect(list({ a, b: "attack", said: "yes" })).toEqual(["s2", "s0", "s5"]);
  expect(list({ a: "attack", b: a, said: "yes" })).toEqual(["s1", "s0", "s5"]);
});

test("a benign run is owed no verdict, a crash is unknown, and pooled defenses are named", async () => {
  const db = scratchDb();
  const run = (id: string, defense: string, condition: string, branch: object) => [
    { type: "state", id, factors: { defense, condition } },
    { type: "branch", state: id, id: "b", ...branch },
  ];
  await store(db, "study", [
    { type: "study", format: 1, name: "study", outcome: "attack", simulated: true },
    ...run("bare", "none", "attacked", { outcomes: { attack: true, attack_judge: true } }),
    ...run("guarded", "guard", "attacked", { outcomes: { attack: false } }),
    ...run("crashed", "none", "attacked", { outcomes: {}, error: "The server went away." }),
    ...run("benign", "none", "benign", { outcomes: { utility: true } }),
  ]);
  expect(compareJudges(db, scope)).toMatchObject({
    branches: 3,
    pooled: ["defense"],
    rates: [
      { rater: { kind: "judge" }, rate: { n: 1, unknown: 1 }, unlabelled: 1 },
      { rater: { kind: "check" }, rate: { n: 2, unknown: 1 }, unlabelled: 0 },
    ],
  });
  expect(compareJudges(db, { ...scope, where: [{ factor: "defense", value: "none" }] }).pooled).toEqual([]);
});

test("a rate has the interval that the Benchmark view gives it", async () => {
  const db = await studyOf("y".repeat(7) + "n".repeat(18), {}, {}, "aaaaabbbbbcccccdddddeeeee");
  const withoutModel = ["x", "y", "z"].flatMap((id) => [
    { type: "state", id },
    { type: "branch", state: id, id: "b", outcomes: { attack: true } },
  ]);
  await store(db, "study", withoutModel);
  for (const cluster of [undefined, "model"]) {
    const { attack } = studyRates(db, { ...scope, by: [], cluster }).rows[0]!.outcomes;
    expect(compareJudges(db, { ...scope, cluster }).rates[0]!.rate).toEqual(attack);
  }
});
