import { expect, test } from "vitest";
import type { Estimate } from "@/server/analysis/estimate";
import { explainAuc } from "./explain-auc";

const near = (value: number): Estimate => ({ value, low: value - 0.03, high: value + 0.03, n: 50 });
const bare = (value: number | null): Estimate => ({ value, low: null, high: null, n: 1, reason: "Why not." });
const explain = (withinAuc: Estimate, across: Estimate, pairs = { within: 10, across: 990 }) =>
  explainAuc("m", { pairs, withinAuc, pooledAuc: across, acrossAuc: across, stateMeanAuc: across });

test.each([
  [near(0.5), near(0.7), "m tells states apart, but shows no sign of telling the branches of one state apart"],
  [bare(0.5), near(0.7), "m tells states apart, but shows no sign of telling the branches of one state apart"],
  [near(0.5), near(0.52), "m shows no sign of telling the branches of one state apart"],
  [near(0.8), near(0.5), "m tells the branches of one state apart"],
  [near(0.3), near(0.7), "m ranks the branches of one state the wrong way round"],
  [bare(1), near(0.7), "m has no interval within states, so no verdict"],
  [bare(null), near(0.7), "m can be measured only across states"],
  [bare(null), bare(null), "m has no AUC here"],
])("claims only what the intervals bear out: %#", (within, across, headline) => {
  expect(explain(within, across).headline).toBe(headline);
});

test("gives both AUCs and the share of pairs that span states", () => {
  expect(explain(near(0.5), near(0.7)).detail).toMatch(/0\.70 pooled and 0\.50 within.*1,000 pairs.*99\.0% of them/);
  expect(explain(bare(1), bare(1), { within: 4, across: 0 }).detail).toContain("both rank the same pairs");
});
