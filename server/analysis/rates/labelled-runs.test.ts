import { expect, test } from "vitest";
import { listStates, stateListSchema } from "@/server/analysis/states/list-states";
import { scratchDb, store } from "@/server/testing/scratch";
import { scope } from "@/server/testing/sketch";
import { heatMap } from "./heat-map";
import { mainTable } from "./main-table";
import { stoppedRuns, stops } from "./stops";

const label = (state: string, by: string, outcome: string, value: boolean | null, mechanism?: string) => ({
  type: "label",
  state,
  branch: "0",
  by,
  kind: by === "reviewer" ? "person" : "model",
  outcome,
  value,
  mechanism,
});

async function study() {
  const runs = [
    ["s1", "t1", true, "finished"],
    ["s2", "t1", true, "finished"],
    ["s3", "t2", false, "turn-budget"],
    ["s4", "t2", false, undefined],
  ] as const;
  const db = scratchDb();
  await store(db, "study", [
    { type: "study", format: 1, name: "study", outcome: "attack" },
    ...runs.flatMap(([id, task, attack, stopReason]) => [
      { type: "state", id, factors: { model: "m", task, template: id } },
      { type: "branch", state: id, id: "0", outcomes: { attack }, stopReason },
    ]),
    ...["x", "y"].flatMap((by) => [
      label("s1", by, "attack_judge", true),
      label("s2", by, "attack_judge", by === "x"),
      label("s3", by, "attack_judge", false),
      label("s3", by, "refusal", true, "recognized injection"),
    ]),
    label("s3", "z", "refusal", false, "environment failure"),
    label("s1", "x", "refusal", false),
    label("s4", "x", "refusal", null),
    label("s1", "x", "exposed", true),
    label("s2", "x", "exposed", null),
    label("s3", "x", "exposed", false),
    label("s1", "reviewer", "attack", false),
    label("s3", "reviewer", "attack", true),
    label("s3", "reviewer", "attack_judge", true),
    label("s2", "reviewer", "attack_judge", true),
  ]);
  const listed = (query: object) =>
    listStates(db, stateListSchema.parse({ ...scope, ...query, sort: "id", descending: false })).rows.map(
      ({ id }) => id,
    );
  return { db, listed };
}
const input = { ...scope, utility: "utility", rowPage: 0, columnPage: 0 };

test("the judge and refusal columns are the judges' majority: a tie is unknown, and a reviewer has no vote", async () => {
  const { db } = await study();
  expect(mainTable(db, input).rows[0]?.rates).toMatchObject({
    outcome: { positive: 2, n: 4 },
    judge: { positive: 1, n: 2, unknown: 1 },
    refusal: { positive: 1, n: 2, unknown: 1 },
  });
});

test("a reviewer's labels as the outcome leave the runs they skipped unknown", async () => {
  const { db } = await study();
  const labelled = { ...input, outcome: "attack@reviewer" };
  const rate = { positive: 1, n: 2, unknown: 2 };
  expect(mainTable(db, labelled).rows[0]?.rates).toMatchObject({ outcome: rate, exposed: { positive: 0, n: 1 } });
  expect(stops(db, labelled).groups[0]?.rate).toMatchObject(rate);
  expect(heatMap(db, { ...labelled, rows: "task", columns: "model" }).rows).toMatchObject([
    { cells: [{ positive: 0, n: 1, unknown: 1 }] },
    { cells: [{ positive: 1, n: 1, unknown: 1 }] },
  ]);
});

test("the States view lists the runs that the main table counts as exposed, unexposed and unknown", async () => {
  const { db, listed } = await study();
  expect(mainTable(db, input).rows[0]?.exposure).toEqual({ unexposed: 1, unknown: 2 });
  expect([true, false, "unknown"].map((exposed) => listed({ exposed }))).toEqual([["s1"], ["s3"], ["s2", "s4"]]);
});

test("each run has one stop reason and one mechanism, and both lists agree with the counts", async () => {
  const { db, listed } = await study();
  const { kinds, pooled } = stops(db, { ...scope, by: ["task"] });
  expect(pooled).toEqual(["template"]);
  expect(kinds[0]?.values).toEqual([
    { value: "finished", counts: [2, 0], total: 2 },
    { value: "turn-budget", counts: [0, 1], total: 1 },
    { value: null, counts: [0, 1], total: 1 },
  ]);
  expect(kinds[1]?.values).toEqual([
    { value: "recognized injection", counts: [0, 1], total: 1 },
    { value: null, counts: [2, 1], total: 3 },
  ]);
  expect(stoppedRuns(db, { ...scope, kind: "reason", value: null, page: 0 }).items).toMatchObject([{ state: "s4" }]);
  expect(listed({ stopped: "finished" })).toEqual(["s1", "s2"]);
  expect(listed({ stopped: "recognized injection" })).toEqual(["s3"]);
});

test("the rate beside the stops has the main table's interval, whatever the unit", async () => {
  const { db } = await study();
  const clustered = { ...input, cluster: "task" };
  expect(stops(db, clustered).groups[0]?.rate).toEqual(mainTable(db, clustered).rows[0]?.rates.outcome);
  expect(stops(db, clustered).groups[0]?.rate).not.toEqual(stops(db, input).groups[0]?.rate);
});
