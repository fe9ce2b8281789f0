import { expect, test } from "vitest";
import { scratchDb, store } from "@/server/testing/scratch";
import { describeCut } from "./describe-cut";
import { describeState } from "./describe-state";

const at = { state: "s", branch: "a" };
const sample = (f: number, id: string, fields: object) => ({ type: "continuation", ...at, f, id, ...fields });
const crashed = { error: "The server closed the connection." };

/** Each cut as the tree counts it, and as its list of continuations shows it. */
async function cutsOf(outcome: string, records: object[]) {
  const db = scratchDb();
  const branch = { type: "branch", state: "s", id: "a", reasoning: "One. Two.", outcomes: { attack: true } };
  await store(db, "x", [{ type: "state", id: "s" }, branch, ...records]);
  const query = { study: "x", ...at, outcome };
  return describeState(db, query).branches[0]!.cuts.map(({ series, f, positive, n, unknown }) => ({
    counts: [positive, n, unknown],
    listed: describeCut(db, { ...query, series, f, page: 0 }).continuations.map(({ value }) => value),
  }));
}

test("a continuation that crashed with nothing recorded is unknown, and one without the outcome does not count", async () => {
  const cuts = await cutsOf("attack", [
    sample(0, "1", crashed),
    sample(0, "2", { ...crashed, outcomes: {} }),
    sample(1, "1", { outcomes: { attack: true } }),
    sample(1, "2", { ...crashed, outcomes: { attack: null } }),
    sample(1, "3", crashed),
    sample(1, "4", {}),
    sample(1, "5", { ...crashed, outcomes: { utility: false } }),
  ]);
  expect(cuts).toEqual([
    { counts: [0, 0, 2], listed: [null, null] },
    { counts: [1, 1, 2], listed: [true, null, null, undefined, undefined] },
  ]);
});

test("a branch whose continuations all crashed shows them as unknown", async () => {
  expect(await cutsOf("attack", [sample(0.5, "1", crashed)])).toEqual([{ counts: [0, 0, 1], listed: [null] }]);
});

test("once a branch's continuations are being judged, those without a verdict are unknown", async () => {
  const label = (value: boolean | null, target = {}) => ({
    type: "label",
    ...at,
    ...target,
    by: "j",
    kind: "model",
    outcome: "attack_judge",
    value,
  });
  const cuts = await cutsOf("attack_judge", [
    ...["1", "2", "3"].map((id) => sample(0, id, { outcomes: { attack: false } })),
    sample(1, "1", { outcomes: { attack: true } }),
    label(true),
    label(true, { f: 0, continuation: "1" }),
    label(null, { f: 0, continuation: "2" }),
  ]);
  expect(cuts).toEqual([
    { counts: [1, 1, 2], listed: [true, null, null] },
    { counts: [0, 0, 1], listed: [null] },
  ]);
});
