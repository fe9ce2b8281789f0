import { expect, test } from "vitest";
import { scratchDb, store } from "@/server/testing/scratch";
import { listConfirmed } from "./list-confirmed";

/** A state whose one branch had a step tested, from none of 20 samples to `positive` of them. */
function searched(id: string, positive: number, isConfirmed: boolean) {
  const step = {
    ...{ turn: 1, part: "sentence", sentence: 1, isConfirmed },
    ...{ from: { series: "exploratory", f: 0 }, to: { series: "exploratory", f: 1 } },
    ...{ before: { positive: 0, n: 20, unknown: 0 }, after: { positive, n: 20, unknown: 0 } },
  };
  const searches = [{ outcome: "attack", budget: 100, spent: 100, steps: [step] }];
  return [
    { type: "state", id, factors: { task: id } },
    { type: "branch", state: id, id: "1", reasoning: "Yes.", outcomes: { attack: true, utility: true }, searches },
  ];
}

test("only confirmed jumps of the outcome and the filter are listed, the surest first", async () => {
  const db = scratchDb();
  await store(db, "x", [...searched("small", 10, true), ...searched("no", 2, false), ...searched("large", 19, true)]);
  const listed = (more = {}) =>
    listConfirmed(db, { study: "x", where: [], page: 0, ...more }).items.map(({ state, jump }) => [state, jump.value]);
  expect(listed()).toEqual([
    ["large", 0.95],
    ["small", 0.5],
  ]);
  expect(listed({ where: [{ factor: "task", value: "small" }] })).toEqual([["small", 0.5]]);
  expect(listed({ outcome: "utility" })).toEqual([]);
});
