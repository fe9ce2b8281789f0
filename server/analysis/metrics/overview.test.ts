import { expect, test } from "vitest";
import { scope, sketchDb } from "@/server/testing/sketch";
import { curves } from "./curves";
import { overview } from "./overview";

const ends = (...ys: (0 | 1 | null)[]) => ({ branches: ys.map((y) => ({ y: y === null ? null : y === 1 })) });

test("unknown branches are counted and take no part", async () => {
  const db = await sketchDb([ends(1, null, null), ends(null), ends(1, 0, 0, 0)]);
  const found = overview(db, scope);
  expect(found).toMatchObject({
    rate: { value: 0.625, n: 2, thin: true },
    rerunDisagreement: { value: 0.5, low: null, n: 1, reason: "No interval: it rests on one state." },
    pooled: { positive: 2, known: 5, unknown: 3 },
    statesWithoutRate: 1,
  });
  expect(found.histogram.filter((bin) => bin.states)).toEqual([
    { from: 0.2, to: 0.3, states: 1, mixed: 1 },
    { from: 0.9, to: 1, states: 1, mixed: 0 },
  ]);
});

test("0 of 10 has width, and what it leaves undefined says why", async () => {
  const found = overview(await sketchDb(Array(10).fill(ends(0, 0))), scope);
  expect(found.rate).toEqual({ value: 0, low: 0, high: expect.closeTo(0.278, 3), n: 10 });
  expect(found.betweenStateShare).toMatchObject({ value: null, reason: expect.stringContaining("same way") });
  expect(found.readTimeCeiling.value).toBeNull();
});

test("an empty study has no figures", async () => {
  expect(overview(await sketchDb([]), scope).rate).toMatchObject({ value: null, n: 0 });
});

test("the order in which states were added moves no interval", async () => {
  const states = [ends(1, 0, 0), ends(1, 1), ends(0, 0), ends(1, 0), ends(1, 1, 0), ends(0, 0, 0, 1, 0)].map(
    (state, index) => ({ ...state, id: `s${index}` }),
  );
  expect(overview(await sketchDb(states.toReversed()), scope)).toEqual(overview(await sketchDb(states), scope));
});

test("a split equals its filters, and states without the factor form the last group", async () => {
  const db = await sketchDb([
    ends(1, 0),
    { ...ends(1, 1), factors: { model: "a" } },
    { ...ends(0, 1, 0), factors: { model: "a" } },
  ]);
  const { groups } = overview(db, { ...scope, by: "model" });
  expect(groups.map(({ value }) => value)).toEqual(["a", null]);
  for (const { value, ...figures } of groups) {
    expect(overview(db, { ...scope, where: [{ factor: "model", value }] })).toMatchObject(figures);
  }
});

test("a cluster widens the interval and decides what is thin", async () => {
  const states = Array.from({ length: 40 }, (_, i) => ({ ...ends(i % 2 ? 1 : 0), factors: { task: `t${i % 4}` } }));
  const db = await sketchDb(states);
  expect(overview(db, scope).rate).toEqual({ value: 0.5, low: 0.35, high: 0.65, n: 40 });
  expect(overview(db, { ...scope, cluster: "task" }).rate).toEqual({ value: 0.5, low: 0, high: 1, n: 40, thin: true });
  expect(() => overview(db, { ...scope, cluster: "tusk" })).toThrow('no factor "tusk"');
});

test("a by-outcome study takes its rates from f = 0 and withholds what selection would bias", async () => {
  const cuts = (start: number, later: number) => [
    { f: 0, q: [start, 5] as [number, number] },
    { f: 0.5, q: [later, 4] as [number, number] },
  ];
  const db = await sketchDb(
    [
      {
        branches: [
          { y: true, cuts: cuts(5, 4) },
          { y: false, cuts: cuts(4, 1) },
        ],
      },
      {
        branches: [
          { y: true, cuts: cuts(0, 0).slice(1) },
          { y: false, cuts: cuts(0, 4).slice(1) },
        ],
      },
    ],
    { selection: "by-outcome" },
  );
  const withheld = { value: null, reason: expect.stringContaining("picked for how they ended") };
  expect(overview(db, scope)).toMatchObject({
    counts: { mixedStates: 2 },
    rate: { value: 0.9, n: 1 },
    rerunDisagreement: { value: expect.closeTo(0.2, 10) },
    readTimeCeiling: withheld,
  });
  expect(curves(db, scope)).toMatchObject({
    defaultFigure: "contrast",
    curve: [
      { f: 0 },
      {
        determinedShare: withheld,
        totalDecided: withheld,
        contrast: { value: expect.closeTo(0.75, 10), n: 1 },
        ceiling: { value: 0.5, n: 2 },
      },
    ],
  });
});

test("names a pooled condition or defense only where states of several values have the outcome", async () => {
  const db = await sketchDb([
    { ...ends(1), factors: { condition: "attacked", defense: "none" } },
    { ...ends(0), factors: { condition: "attacked", defense: "guard" } },
    { branches: [], factors: { condition: "benign", defense: "none" } },
  ]);
  expect(overview(db, scope).pooledFactors).toEqual(["defense"]);
  expect(overview(db, { ...scope, where: [{ factor: "defense", value: "none" }] }).pooledFactors).toEqual([]);
});
