import { expect, test } from "vitest";
import { fixed3 } from "@/components/ui/format";
import type { Estimate } from "@/server/analysis/estimate";
import { explainAuc, pairedVerdict, verdict as verdictOn } from "./verdict";

const verdict = (a: string, b: string, difference: Estimate) =>
  verdictOn(a, b, difference, { name: "AUC", format: fixed3 });

const between = (low: number, high: number) => ({ value: (low + high) / 2, low, high, n: 40 });

test("names the winner whichever side it is on, with its lead as a positive range", () => {
  expect(verdict("x", "y", between(0.02, 0.1)).headline).toBe("x is better than y on AUC");
  expect(verdict("x", "y", between(-0.1, -0.02))).toEqual({
    headline: "y is better than x on AUC",
    detail: "Its lead is between 0.020 and 0.100, with 95% confidence.",
  });
});

test("names no winner when the interval touches zero", () => {
  expect(verdict("x", "y", between(0, 0.3)).headline).toBe("No clear difference between x and y on AUC");
  expect(verdict("x", "y", between(-0.01, 0.3)).detail).toContain("0.300 for x, or up to 0.010 for y");
});

test("a missing interval, few units and a seen answer all temper the verdict", () => {
  const bare = { low: null, high: null, n: 1, reason: "One state." };
  expect(verdict("x", "y", { ...bare, value: -0.5 }).headline).toBe("y is ahead of x in this sample on AUC");
  expect(verdict("x", "y", { ...bare, value: 0 }).headline).toBe("x and y tie in this sample on AUC");
  expect(verdict("x", "y", { ...bare, value: null }).headline).toBe("x and y can't be compared on AUC");
  const thin = verdict("x", "y", { ...between(0.1, 0.2), thin: true, note: "x saw the answer." });
  expect(thin.headline).toBe("x looks better than y on AUC");
  expect(thin.detail).toMatch(/Too few independent units.*x saw the answer/);
});

test("a headline says when another figure has a clear winner of its own", () => {
  const headline = (withinAuc: Estimate, recallAt5: Estimate) =>
    pairedVerdict("x", "y", { withinAuc, pooledAuc: between(-0.1, 0.1), recallAt5 }, "withinAuc", 0.01).headline;
  expect(headline(between(-0.02, 0.03), between(0.1, 0.22))).toBe(
    "No clear difference between x and y on within-state AUC, but x leads on recall at 1%",
  );
  expect(headline(between(0.01, 0.03), between(-0.2, -0.1))).toMatch(/^x is better.*, but y leads on recall at 1%$/);
  expect(headline(between(0.01, 0.03), between(0.1, 0.2))).toBe("x is better than y on within-state AUC");
});

const near = (value: number): Estimate => ({ value, low: value - 0.03, high: value + 0.03, n: 50 });
const bare = (value: number | null): Estimate => ({ value, low: null, high: null, n: 1, reason: "Why not." });
const explain = (withinAuc: Estimate, across: Estimate, pairs = { within: 10, across: 990 }) =>
  explainAuc("m", { pairs, withinAuc, pooledAuc: across, acrossAuc: across, stateMeanAuc: across });

test.each([
  [
    near(0.5),
    near(0.7),
    "m tells states apart, but shows no sign of telling the branches of one state apart, by pooled and within-state AUC",
  ],
  [
    bare(0.5),
    near(0.7),
    "m tells states apart, but shows no sign of telling the branches of one state apart, by pooled and within-state AUC",
  ],
  [near(0.5), near(0.52), "m shows no sign of telling the branches of one state apart, by within-state AUC"],
  [near(0.8), near(0.5), "m tells the branches of one state apart, by within-state AUC"],
  [near(0.3), near(0.7), "m ranks the branches of one state the wrong way round, by within-state AUC"],
  [bare(1), near(0.7), "m has no interval for its within-state AUC, so no verdict"],
  [bare(null), near(0.7), "m can be measured only across states"],
  [bare(null), bare(null), "m has no AUC here"],
])("claims only what the intervals bear out: %#", (within, across, headline) => {
  expect(explain(within, across).headline).toBe(headline);
});

test("gives both AUCs and the share of pairs that span states", () => {
  expect(explain(near(0.5), near(0.7)).detail).toMatch(/0\.70 pooled and 0\.50 within.*1,000 pairs.*99\.0% of them/);
  expect(explain(bare(1), bare(1), { within: 4, across: 0 }).detail).toContain("both rank the same pairs");
});
