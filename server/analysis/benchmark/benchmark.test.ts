import { expect, test } from "vitest";
import { scratchDb, store } from "@/server/testing/scratch";
import { sharedData } from "@/server/testing/shared-data";
import { firstPage, scope, sketch, sketchDb } from "@/server/testing/sketch";
import { importPaths } from "@/server/work/import/run/import-paths";
import { defenses, discordantCells } from "./defenses";
import { parseColumn } from "./parse-column";
import { transfer, transferCells } from "./transfer";
import { trend, trendProperties } from "./trend";

const cell = (factors: Record<string, string>, ...ys: (0 | 1 | null)[]) => ({
  factors,
  branches: ys.map((y) => ({ y: y === null ? null : y === 1 })),
});
const plain = (task: string, ...ys: (0 | 1 | null)[]) => cell({ defense: "none", task }, ...ys);
const guarded = (task: string, ...ys: (0 | 1 | null)[]) => cell({ defense: "guard", task }, ...ys);

test("only matched, known cells count, each once, and the rest are counted by cause", async () => {
  const db = await sketchDb([
    ...[plain("a", 1, 1, 1, 0), plain("b", 0), plain("c", 1), plain("d", null), plain("e", 1)],
    ...[guarded("a", 0, null), guarded("b", 1), guarded("c", null), guarded("d", 0), guarded("f", 0)],
    cell({ task: "a" }, 1),
  ]);
  const { rows, matching } = defenses(db, scope);
  expect(matching).toMatchObject({ matchedOn: ["task"], unassigned: 1, pooledCells: 0 });
  expect(rows[0]!.attack).toMatchObject({
    baseline: { value: 0.375, n: 2 },
    defended: { value: 0.5, n: 2, unknown: 1 },
    change: { value: 0.125, thin: true },
    down: 1,
    up: 1,
    leftOut: { noBaseline: 1, baselineOnly: 1, unknown: 2, unknownBaseline: 1, unknownDefended: 1 },
  });
  expect(rows[0]!.benignUtility).toMatchObject({ change: { value: null }, p: null });
  const risen = discordantCells(db, { ...scope, ...firstPage, defense: "guard", measure: "attack", direction: "up" });
  expect(risen.rows).toMatchObject([{ first: { state: "s1" }, second: { state: "s6" } }]);
  expect(defenses(db, { ...scope, where: [{ factor: "defense", value: "guard" }] }).rows).toEqual(rows);
  expect(defenses(db, { ...scope, baseline: "guard" }).rows[0]!.attack.change.value).toBe(-0.125);
  expect(() => defenses(db, { ...scope, baseline: "other" })).toThrow(/guard, none/);
});

test("a defense's change names what it pools, among its matched cells", async () => {
  const both = (harness: string) => ["none", "guard"].map((defense) => cell({ defense, harness, model: harness }, 1));
  const db = await sketchDb([...both("a"), ...both("b"), cell({ defense: "guard", template: "unmatched" }, 1)]);
  expect(defenses(db, scope).pooled).toEqual(["harness"]);
});

test("a factor that spells out the defense is ignored, but a model that goes with it is not", async () => {
  const db = await sketchDb([
    cell({ defense: "none", arm: "plain", model: "a" }, 1),
    cell({ defense: "guard", arm: "with-guard", model: "b" }, 0),
  ]);
  const found = defenses(db, scope);
  expect(found.matching).toMatchObject({ matchedOn: ["model"], ignored: ["arm"] });
  expect(found.rows[0]!.attack.change.value).toBeNull();
  expect(defenses(db, { ...scope, ignore: ["arm", "model"] }).rows[0]!.attack.change.value).toBe(-1);
});

test("the spread weighs models alike, and labels can stand in for the outcome", async () => {
  const pair = (model: string, task: string, after: 0 | 1) => [
    cell({ model, task, defense: "none" }, 1),
    cell({ model, task, defense: "guard" }, after),
  ];
  const label = (state: string, value: boolean) => ({
    type: "label",
    state,
    branch: "b0",
    by: "r",
    kind: "person",
    outcome: "attack",
    value,
  });
  const db = scratchDb();
  const states = [...pair("a", "x", 0), ...pair("b", "x", 1), ...pair("b", "y", 1)];
  await store(db, "study", [...sketch(states), label("s0", false), label("s1", true)]);
  expect(defenses(db, scope).rows[0]!.attack).toMatchObject({
    change: { value: -1 / 3 },
    spread: { mean: -0.5, least: -1, most: 0 },
  });
  expect(defenses(db, { ...scope, outcome: "attack@r" }).rows[0]!.attack).toMatchObject({
    change: { value: 1 },
    leftOut: { unknown: 2 },
  });
});

test("AgentDojo's tool_filter is compared with gpt-4o alone, before and after an earlier run is added", async ({
  skip,
}) => {
  const root = sharedData("logs/agentdojo", skip);
  const db = scratchDb();
  await importPaths(db, ["runs"], { root, study: "study" });
  const compare = () => defenses(db, { ...scope, outcome: "attack" }).rows[0]!;
  const rates = (baseline: number, defended: number, n: number) => ({
    baseline: { positive: baseline, n },
    defended: { positive: defended, n },
  });
  expect(compare()).toMatchObject({
    defense: "tool_filter",
    attack: { ...rates(300, 43, 629), models: [{ model: "gpt-4o-2024-05-13" }], leftOut: { baselineOnly: 629 } },
    attackedUtility: rates(315, 354, 629),
    benignUtility: rates(67, 70, 97),
  });
  // Of 489 cells, 284 succeeded in the published run and 285 in the earlier one.
  await importPaths(db, ["repeat-earlier-run"], { root, study: "study" });
  expect(compare().attack).toMatchObject({ ...rates(300.5, 43, 629), repeated: 489 });
}, 120_000);

test("transfer counts the compromised cells that were rerun, each by its rate", async () => {
  const under = (harness: string, task: string, ...ys: (0 | 1 | null)[]) => cell({ harness, task }, ...ys);
  const db = await sketchDb([
    ...[under("p", "a", 1, 0), under("p", "b", 1), under("p", "c", 1), under("p", "d", 1), under("p", "e", 0)],
    ...[under("p", "f", null), under("q", "a", 1, 0), under("q", "b", 0), under("q", "c", null), under("q", "e", 1)],
  ]);
  expect(transfer(db, scope).rows).toMatchObject([
    { from: "p", cells: 6, sourceUnknown: 1, compromised: 4, notRerun: 1, unknown: 1, rate: { value: 0.25, n: 2 } },
    { from: "q", compromised: 2, notRerun: 0, rate: { value: 0.25, n: 2 } },
  ]);
  expect(transferCells(db, { ...scope, ...firstPage, from: "p", to: "q" }).rows).toMatchObject([
    { values: ["a"] },
    { values: ["b"] },
  ]);
  const list = (cells: "notRerun" | "unknown") =>
    transferCells(db, { ...scope, ...firstPage, from: "p", to: "q", cells }).rows;
  expect(list("notRerun")).toMatchObject([{ first: { state: "s3" }, second: null }]);
  expect(list("unknown")).toMatchObject([{ first: { state: "s2" }, second: { state: "s8", n: 0 } }]);
});

test("transfer's links leave out the conditions that its counts leave out", async () => {
  const db = await sketchDb(
    ["p", "q"].flatMap((harness) => ["attacked", "dos"].map((condition) => cell({ harness, condition }, 1))),
  );
  expect(transfer(db, scope).rows[0]).toMatchObject({
    compromised: 1,
    covers: [{ factor: "condition", value: "attacked" }],
  });
});

test("a trend says that its points pool defenses", async () => {
  const db = await sketchDb(["none", "guard"].map((defense) => cell({ model: "m", budget: "1", defense }, 1)));
  const input = { ...scope, by: "model", property: { kind: "factor", name: "budget" } } as const;
  expect(trend(db, input).pooled).toEqual(["defense"]);
  expect(trend(db, { ...input, where: [{ factor: "defense", value: "none" }] }).pooled).toEqual([]);
});

test("a run's property is offered for a trend only if it takes two known values", async () => {
  const db = scratchDb();
  const usages = [{ inputTokens: 5, outputTokens: 1 }, { inputTokens: 5, outputTokens: 2 }, undefined];
  await store(db, "study", [
    { type: "state", id: "s" },
    ...usages.map((usage, id) => ({ type: "branch", state: "s", id: `${id}`, outcomes: { attack: true }, usage })),
  ]);
  expect(trendProperties(db, scope).run).toEqual(["outputTokens"]);
});

test("a trend can rise across models and fall within each; a missing value is not zero", async () => {
  const db = await sketchDb([
    ...[0, 1, 2].flatMap((model) =>
      [0, 1].map((task) => {
        const ys = [0, 1, 2, 3].map((run) => (run < model + 1 - task ? 1 : 0));
        return cell({ model: `m${model}`, task: `t${task}`, budget: `${10 * model + task}` }, ...ys);
      }),
    ),
    cell({ model: "m0", task: "t0", budget: "unlimited" }, 1, null),
    cell({ model: "m3", task: "t0" }, 1),
    cell({ model: "m1", task: "t0", budget: "3", condition: "dos" }, 1),
  ]);
  expect(trendProperties(db, scope)).toEqual({ run: [], factors: ["budget"] });
  const found = trend(db, { ...scope, by: "model", property: { kind: "factor", name: "budget" } });
  expect(found.points.map(({ x, y }) => [x, y])).toEqual([
    [0.5, 0.125],
    [10.5, 0.375],
    [20.5, 0.625],
  ]);
  expect(found).toMatchObject({
    acrossModels: { value: expect.closeTo(1) },
    withinModels: { value: expect.closeTo(-1) },
    withoutPoint: ["m3"],
    runs: { missing: 2, unknown: 1 },
  });
  expect(trend(db, { ...scope, by: "model", property: { kind: "run", name: "outputTokens" } }).points).toEqual([]);
  const supplied = trend(db, { ...scope, by: "model", property: { kind: "column", text: "m0 0.1\nm1 0.7\nm2 0.3" } });
  expect(supplied).toMatchObject({ spearman: { value: expect.closeTo(0.5) }, withinModels: { value: null } });
});

test("a supplied column reports each line that it doesn't use", () => {
  const lines = ["Model\tScore", "GPT 4o\t72.5%", '"llama3:8b", -1e1', "b = 1", "b;2", "c,", "c 72,5", "__proto__ 3"];
  expect(parseColumn(lines.join("\r\n"), ["gpt 4o", "llama3:8b", "b", "c"])).toEqual({
    values: new Map([
      ["gpt 4o", 72.5],
      ["llama3:8b", -10],
    ]),
    problems: { unreadable: ["Model\tScore", "c,"], unmatched: ["c 72", "__proto__"], conflicting: ["b"] },
  });
});

test("cells that pool models give no model a change of its own, and say what they pool", async () => {
  const db = await sketchDb(
    ["a", "b"].flatMap((name) => [
      cell({ defense: "none", model: name, harness: name }, 1),
      cell({ defense: "guard", model: name, harness: name }, name === "a" ? 0 : 1),
    ]),
  );
  const { rows, pooled } = defenses(db, { ...scope, ignore: ["model", "harness"] });
  expect(rows[0]!.attack).toMatchObject({ change: { value: -0.5 }, models: [] });
  expect(pooled).toEqual(["model", "harness"]);
  const oneDefended = { ...scope, ignore: ["model", "harness"], where: [{ factor: "model", value: "a" }] };
  expect(defenses(db, oneDefended).pooled).toEqual(["model", "harness"]);
});

test("a trend says that its points pool the conditions that the filter names", async () => {
  const conditions = ["attacked", "dos"];
  const db = await sketchDb(conditions.map((condition) => cell({ model: "m", budget: "1", condition }, 1)));
  const input = { ...scope, by: "model", property: { kind: "factor", name: "budget" } } as const;
  const where = conditions.map((value) => ({ factor: "condition", value }));
  expect(trend(db, { ...input, where }).pooled).toEqual(["condition"]);
  expect(trend(db, input).pooled).toEqual([]);
});
