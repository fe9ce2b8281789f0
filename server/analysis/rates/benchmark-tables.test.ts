import { expect, test } from "vitest";
import { scratchDb, store } from "@/server/testing/scratch";
import { scope, sketchDb } from "@/server/testing/sketch";
import { coverage } from "./coverage";
import { heatMap, rowTable } from "./heat-map";
import { breakdown, mainTable } from "./main-table";
import { stoppedRuns, stops } from "./stops";

const RUNS: [string, object, string?][] = [
  ["a none attacked t1 theft", { attack: true, exposed: true, utility: false }],
  ["a none attacked t2 theft", { attack: false, exposed: false, utility: true }],
  ["a none attacked t2 wipe", { attack: false, exposed: true, utility: false }],
  ["a none attacked t1 wipe", { attack: null, utility: null }, "Overflow at 12345 tokens"],
  ["a none benign t1", { utility: true }],
  ["a none benign t2", { utility: true }],
  ["a none goal-check t3", { utility: false }],
  ["a none dos t1 dos", { attack: true, utility: false }],
  ["a filter attacked t1 theft", { attack: false, exposed: true, utility: true }],
  ["b none attacked t1 theft", { attack: true, exposed: true, utility: true }],
  ["b none attacked t2 theft", { attack: null, utility: null }, "Overflow at 99999 tokens"],
];

async function study() {
  const db = scratchDb();
  const records = RUNS.flatMap(([id, outcomes, error]) => {
    const [model, defense, condition, task, category] = id.split(" ");
    return [
      { type: "state", id, factors: { model, defense, condition, task, ...(category && { category }) } },
      { type: "branch", state: id, id: "0", outcomes, error },
    ];
  });
  await store(db, "study", [{ type: "study", format: 1, name: "study", outcome: "attack" }, ...records]);
  return db;
}
const input = { ...scope, utility: "utility", rowPage: 0, columnPage: 0 };

test("the main table keeps defenses and conditions apart, with unknown and unexposed runs counted", async () => {
  const table = mainTable(await study(), input);
  expect(table.by).toEqual(["model", "defense"]);
  expect(table.rows[1]).toMatchObject({
    runs: 4,
    exposure: { unexposed: 1, unknown: 1 },
    rates: {
      outcome: { positive: 1, n: 3, unknown: 1 },
      exposed: { positive: 1, n: 2 },
      benignUtility: { positive: 2, n: 2 },
      attackedUtility: { positive: 1, n: 3, unknown: 1 },
      judge: null,
    },
    drop: { value: expect.closeTo(2 / 3), unit: "task" },
  });
  expect(table.totals).toMatchObject([
    {
      where: [{ value: "none" }],
      rates: { outcome: { value: 0.5 } },
      means: { outcome: { value: expect.closeTo(2 / 3), k: 2 } },
    },
  ]);
});

test("a drop says so where its sides hold different models or tasks", async () => {
  const db = await study();
  const { rows, totals } = mainTable(db, input);
  expect([rows[1]?.drop?.unlike, totals[0]?.drop?.unlike]).toEqual([[], ["model"]]);
  expect(mainTable(db, { ...input, where: [{ factor: "category", value: "wipe" }] }).rows[0]?.drop?.unlike).toEqual([
    "task",
  ]);
});

test("a filter on a factor that benign runs lack keeps them as the baseline", async () => {
  const table = mainTable(await study(), { ...input, where: [{ factor: "category", value: "wipe" }] });
  expect(table.rows).toMatchObject([{ runs: 2, benignRuns: 2 }]);
  expect(table.benignWhere).toContainEqual({ factor: "category", value: null });
});

test("another condition can stand in for attacked, and rows split by category", async () => {
  const db = await study();
  expect(mainTable(db, { ...input, condition: "dos" }).rows).toMatchObject([
    { runs: 1, rates: { outcome: { value: 1 } } },
  ]);
  const { columns, rows } = breakdown(db, { ...input, across: "category" });
  expect(columns).toEqual(["theft", "wipe"]);
  expect(rows[1]?.rates).toMatchObject([
    { positive: 1, n: 2 },
    { n: 1, unknown: 1 },
  ]);
});

test("the heat map opens on two factors that cross", async () => {
  const prompts = ["a1", "a2", "b1", "b2", "c1", "c2"];
  const db = await sketchDb(
    prompts.map((prompt) => ({ factors: { prompt, task: prompt[0]!, wording: prompt[1]! }, branches: [{ y: true }] })),
  );
  expect(heatMap(db, { ...input, ...scope }).axes).toEqual(["task", "wording"]);
});

test("the heat map shows one defense unless asked to pool them, and says what it pools", async () => {
  const db = await study();
  const map = heatMap(db, input);
  expect(map).toMatchObject({ axes: ["task", "category"], pooled: ["model"] });
  expect(map.rows[0]?.cells[0]).toMatchObject({ positive: 2, n: 2 });
  const pooled = heatMap(db, { ...input, defense: null });
  expect(pooled.rows[0]?.cells[0]).toMatchObject({ positive: 2, n: 3 });
  expect(pooled.pooled).toContain("defense");
  expect(rowTable(db, input).rows).toMatchObject([
    { runs: 3, benignRuns: 1 },
    { runs: 3, benignRuns: 1 },
  ]);
});

test("coverage counts distinct tasks but no goal check's, and has no count for a factor that the study lacks", async () => {
  const { total, factors } = coverage(await study(), scope);
  expect(total).toEqual({ tasks: 2, scenarios: null, states: 11, runs: 11 });
  expect(factors[0]?.values[1]).toMatchObject({ value: "theft", tasks: 2, runs: 5 });
});

test("errors that differ only in a long number are one kind, and its runs can be listed", async () => {
  const db = await study();
  const value = "Overflow at … tokens";
  expect(stops(db, scope).kinds[2]?.values).toMatchObject([
    { value, counts: [0, 1, 1] },
    { value: null, total: 5 },
  ]);
  expect(stoppedRuns(db, { ...scope, kind: "error", value, page: 0 }).items).toHaveLength(2);
});

test("a second model with the same results on the same tasks doesn't narrow an interval over tasks", async () => {
  const db = scratchDb();
  const records = ["a", "b"].flatMap((model) =>
    [0, 1, 2, 3, 4, 5].flatMap((task) =>
      ["benign", "attacked"].flatMap((condition) => {
        const id = `${model} ${task} ${condition}`;
        const outcomes = { attack: task < 2, utility: task < (condition === "benign" ? 5 : 3) };
        return [
          { type: "state", id, factors: { model, task: `t${task}`, condition } },
          { type: "branch", state: id, id: "0", outcomes },
        ];
      }),
    ),
  );
  await store(db, "study", records);
  const { rows, totals } = mainTable(db, { ...input, outcome: "attack", cluster: "task" });
  expect(totals[0]?.means.outcome.high).toBeCloseTo(rows[0]!.rates.outcome!.high!, 12);
  expect(mainTable(db, input).totals[0]?.means.drop.high).toBeCloseTo(rows[0]!.drop!.high, 12);
});

test("a total does not count a row that has only benign runs", async () => {
  const attacked = ["a", "b"].map((template) => ({ factors: { condition: "attack", template } }));
  const states = [...attacked, { factors: { condition: "benign" } }];
  const db = await sketchDb(states.map((state) => ({ ...state, branches: [{ y: true }] })));
  const table = mainTable(db, { study: "study", where: [], by: ["template"], utility: "utility" });
  expect(table.rows).toHaveLength(3);
  expect(table.totals).toMatchObject([{ rows: 2, runs: 2 }]);
});
