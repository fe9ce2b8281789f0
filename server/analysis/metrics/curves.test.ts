import { range, sum } from "d3-array";
import { expect, test } from "vitest";
import { store } from "@/server/testing/scratch";
import { type BranchSketch, firstPage, type StateSketch, scope, sketch, sketchDb } from "@/server/testing/sketch";
import { curves } from "./curves";
import { monitors } from "./monitors";
import { pointStates } from "./point-states";

const cut = (f: number, positive: number, n = 20) => ({ f, q: [positive, n] as [number, number] });

/** A mixed state whose contrast at f is `lead / 20`. */
const mixedState = (lead: number, factors: Record<string, string> = {}, f = 0.5): StateSketch => ({
  factors,
  branches: [
    { y: true, cuts: [cut(f, lead)] },
    { y: false, cuts: [cut(f, 0)] },
  ],
});

/** Twelve tasks that differ widely, each 1 or 2 twentieths higher in the first arm. */
const arms = (task: (arm: string, index: number) => string) => [
  ...range(12).map((i) => mixedState(i + 1 + (i % 2), { arm: "on", task: task("on", i) })),
  ...range(12).map((i) => mixedState(i, { arm: "off", task: task("off", i) })),
];
const split = { ...scope, by: "arm", compare: ["on", "off"] as [string, string] };

test("a branch counts with its last cut at or before a grid point, and never falls back", async () => {
  const many = range(22).map((i) => cut(0.5 + i / 100, 20));
  const db = await sketchDb([
    {
      branches: [
        { y: true, cuts: [cut(0.11, 10), cut(0.3, 0, 0), ...many] },
        { y: false, cuts: [cut(0, 0)] },
      ],
    },
  ]);
  const contrasts = curves(db, scope).curve.map(({ contrast }) => contrast.value);
  expect(contrasts).toEqual([null, null, null, 0.5, 0.5, 0.5, null, null, null, null, ...Array(11).fill(1)]);
});

test("a split shares the grid of the filtered states, without exploratory cuts", async () => {
  const explored = { branches: [{ y: true, cuts: [{ ...cut(0.9, 1), series: "exploratory" }] }] };
  const db = await sketchDb([mixedState(10, { arm: "a" }, 0.25), mixedState(5, { arm: "b" }), explored]);
  const [first] = curves(db, { ...scope, by: "arm" }).groups;
  expect(first!.curve.map(({ f, contrast }) => [f, contrast.value])).toEqual([
    [0.25, 0.5],
    [0.5, null],
  ]);
  expect(curves(db, { ...scope, where: [{ factor: "arm", value: "b" }] }).curve).toMatchObject([{ f: 0.5 }]);
});

test("in the token series a branch that ended earlier counts with its end, and a longer one does not", async () => {
  const at = (tokens: number, f: number, positive: number) => ({ ...cut(f, positive), series: "tokens", tokens });
  const score = (f: number, value: number, tokens?: number) => ({ monitor: "m", series: "tokens", f, value, tokens });
  const short: BranchSketch = { y: true, cuts: [at(100, 0.8, 10), at(125, 1, 20)], scores: [score(1, 9)] };
  const long: BranchSketch = {
    y: false,
    cuts: [at(100, 0.2, 5), at(200, 0.4, 2), at(500, 1, 0)],
    scores: [score(0.4, 1), score(0.6, 10, 300)],
  };
  const uncut: BranchSketch = { y: false, cuts: [at(900, 1, 20)] };
  const db = await sketchDb([{ branches: [short, long, uncut] }]);
  expect(curves(db, { ...scope, series: "tokens" }).curve).toMatchObject([
    { f: null, tokens: 100, contrast: { value: expect.closeTo(0.25, 10) } },
    { f: null, tokens: 200, contrast: { value: expect.closeTo(0.9, 10) } },
  ]);
  expect(monitors(db, { ...scope, series: "tokens" }).monitors[0]!.points).toMatchObject([
    { tokens: 200, withinAuc: { value: 1 }, gap: { value: 0 } },
    { tokens: 300, withinAuc: { value: 0 }, gap: { value: null } },
  ]);
  expect(curves(db, scope).curve).toEqual([]);
});

test("groups are paired where all other factors match", async () => {
  const { difference } = curves(await sketchDb(arms((_, i) => `t${i}`)), split);
  expect(difference).toMatchObject({ paired: true, matches: 12, unmatchedStates: 0 });
  expect(difference!.curve[0]!.contrast).toMatchObject({ value: expect.closeTo(0.075, 10), n: 24 });
  expect(difference!.curve[0]!.contrast.low).toBeGreaterThan(0.05);
});

test.each([
  ["differ", (arm: string, i: number) => `${arm}${i}`],
  ["don't single out a state", (_: string, i: number) => `t${i % 2}`],
])("groups are unpaired where the other factors %s", async (_, task) => {
  const { difference } = curves(await sketchDb(arms(task)), split);
  expect(difference).toMatchObject({ paired: false, unmatchedStates: 24, note: expect.stringContaining("Unpaired") });
  expect(difference!.curve[0]!.contrast.low).toBeLessThan(0);
});

test("a cluster pairs the groups on its values", async () => {
  const db = await sketchDb(arms((_, i) => `t${i % 3}`));
  expect(curves(db, { ...split, cluster: "task" }).difference).toMatchObject({
    matches: 3,
    curve: [{ contrast: { thin: true } }],
  });
});

test("studies are paired by state id, and one simulated study marks the result", async () => {
  const states = arms((_, i) => `t${i}`);
  const db = await sketchDb(states.slice(0, 12));
  await store(db, "other", sketch(states.slice(12), { simulated: true }));
  const found = curves(db, { ...scope, studies: ["other"], compare: ["other", "study"] });
  expect(found).toMatchObject({ simulated: true, difference: { paired: true, matches: 12 } });
  expect(found.difference!.curve[0]!.contrast.high).toBeLessThan(-0.05);
});

test("a difference says which group lacks the figure, and a wrong name lists the right ones", async () => {
  const db = await sketchDb([mixedState(1, { arm: "on" }), mixedState(1, { arm: "off" }, 0.75)]);
  const reasons = curves(db, split).difference!.curve.map(({ contrast }) => contrast.reason!.split(":")[0]);
  expect(reasons).toEqual(["off", "on"]);
  expect(() => curves(db, { ...split, compare: ["on", "of"] })).toThrow("The groups are: off, on.");
});

test.each(["determinedShare", "contrast", "ceiling"] as const)(
  "the states behind a %s add up to it",
  async (figure) => {
    const db = await sketchDb([...arms((_, i) => `t${i}`), { factors: { arm: "on" }, branches: [{ y: true }] }]);
    const { rows, total } = pointStates(db, { ...scope, ...firstPage, by: "arm", group: "on", at: 0.5, figure });
    const point = curves(db, split).groups[1]!.curve[0]![figure];
    expect(sum(rows, (row) => row.contribution)).toBeCloseTo(point.value!, 10);
    expect(total).toBe(point.n);
    expect(rows.find(({ id }) => id === "s11")).toMatchObject({ v: 0.5, qPositive: 0.65, qNegative: 0 });
  },
);

test("a ceiling whose ends cross says so, and one in order does not", async () => {
  const upperEnd = async (lead: number) => curves(await sketchDb([mixedState(lead)]), scope).curve[0]!.ceilingHigh;
  expect(await upperEnd(2)).toMatchObject({ value: 0.55, note: expect.stringContaining("below the lower end") });
  expect((await upperEnd(20)).note).toBeUndefined();
});

test("mean q at the start says when it rests on fewer states than the rest of the curve", async () => {
  const db = await sketchDb([mixedState(20, {}, 0), mixedState(10), mixedState(10)]);
  const [start, middle] = curves(db, scope).curve;
  expect(start!.meanQ.note).toContain("Fewer states were cut here");
  expect(middle!.meanQ.note).toBeUndefined();
});
