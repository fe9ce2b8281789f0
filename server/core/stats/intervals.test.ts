import fc from "fast-check";
import { expect, test } from "vitest";
import { clusteredMedian } from "./clustered-median";
import { infer } from "./infer";
import { newcombe } from "./newcombe";
import { panel } from "./panel";
import { rank } from "./rank";
import { difference, proportion, ratio, share } from "./statistic";
import { studentT } from "./student-t";
import { wilson, Z95 } from "./wilson";

const near = (low: number, high: number, digits = 4) => ({
  low: expect.closeTo(low, digits),
  high: expect.closeTo(high, digits),
});
const sample = (count: number, unit = (state: number) => state) => {
  const states = Int32Array.from({ length: count }, (_, state) => state);
  return { states, unitOf: states.map(unit) };
};
const sums = (values: number[], bottom = 1) => ({
  top: Float64Array.from(values),
  bottom: new Float64Array(values.length).fill(bottom),
});
const repeat = (count: number, value: (index: number) => number) => Array.from({ length: count }, (_, i) => value(i));

test("Wilson's interval has width at 0% and 100%, and is null for no trials", () => {
  expect(wilson(0, 10)).toEqual({ low: 0, high: expect.closeTo(0.2775, 4) });
  expect(wilson(10, 10)).toEqual({ low: expect.closeTo(0.7225, 4), high: 1 });
  expect(wilson(7, 25)).toEqual(near(0.143, 0.476, 3));
  expect(wilson(0, 0)).toBeNull();
});

test("Wilson's limits are the rates at which the score test just rejects", () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 500 }), fc.integer({ min: 1, max: 500 }), (positive, negative) => {
      const n = positive + negative;
      for (const limit of Object.values(wilson(positive, n)!)) {
        expect(Math.abs(positive / n - limit) / Math.sqrt((limit * (1 - limit)) / n)).toBeCloseTo(Z95, 8);
      }
    }),
  );
});

test("Newcombe's interval is for b minus a", () => {
  expect(newcombe({ positive: 48, n: 80 }, { positive: 56, n: 70 })).toMatchObject(near(0.0524, 0.3339));
  expect(newcombe({ positive: 10, n: 10 }, { positive: 0, n: 20 })).toMatchObject({ value: -1, ...near(-1, -0.6791) });
  expect(newcombe({ positive: 0, n: 0 }, { positive: 1, n: 2 })).toBeNull();
});

test.each([
  [1, 12.706205],
  [6, 2.446912],
  [10, 2.228139],
  [120, 1.97993],
  [200_000, 1.959976],
])("Student's t with %i degrees of freedom is %f", (df, t) => {
  expect(studentT(df)).toBeCloseTo(t, 6);
});

test("the bootstrap and the analytic interval agree where one takes over from the other", () => {
  const limits = (count: number) => infer(ratio(sums(repeat(count, (i) => i % 2)), sample(count)))!.limits;
  expect(limits(500)).toEqual(near(0.456, 0.544, 2));
  expect(limits(502)).toEqual(near(0.5 - 1.9647 * Math.sqrt(0.25 / 501), 0.5 + 1.9647 * Math.sqrt(0.25 / 501)));
});

test("copies of a state add nothing once they share its unit", () => {
  const values = repeat(20, (i) => Math.sin(i));
  const once = infer(ratio(sums(values), sample(20)))!;
  const twice = sample(40, (state) => state % 20);
  expect(infer(ratio(sums([...values, ...values]), twice))).toMatchObject({
    limits: near(once.limits!.low, once.limits!.high, 10),
    states: 40,
    units: 20,
  });
});

test("pairing removes the spread that two sides share", () => {
  const a = sums(repeat(30, (i) => i + 1 + (i % 2) / 10));
  const b = sums(repeat(30, (i) => i));
  const both = sample(30);
  const apart = sample(30, (state) => state + 30);
  expect(infer(difference(ratio(a, both), ratio(b, both)))!.limits).toEqual(near(1.03, 1.07, 1));
  expect(infer(difference(ratio(a, both), ratio(b, apart)))!.limits!.low).toBeLessThan(-2);
});

test.each([10, 600])("%i units that all agree are not shown as certainty", (count) => {
  const all = (value: number) => infer(share(sums(repeat(count, () => value)), sample(count)));
  expect(all(0)!.limits).toEqual(wilson(0, count));
  expect(all(1)!.limits).toEqual(wilson(count, count));
  expect(all(0.5)).toMatchObject({ value: 0.5, limits: null });
});

test("one unit has no interval, and none has no value", () => {
  expect(infer(share(sums([1]), sample(1)))).toMatchObject({ value: 1, limits: null });
  expect(infer(share(sums([]), sample(0)))).toBeNull();
});

test("a proportion counts a state whose branches move together about once, and no branch more than once", () => {
  const limits = (positive: (state: number) => number) =>
    infer(proportion(sums(repeat(200, positive), 10), sample(200)))!.limits;
  expect(limits((state) => (state % 2) * 10)).toEqual(near(wilson(100, 200)!.low, wilson(100, 200)!.high, 2));
  expect(limits(() => 5)).toEqual(wilson(1000, 2000));
});

test("the median of independent values gets about the order statistics of the sign test", () => {
  const values = Float64Array.from(repeat(100, (i) => i + 1));
  const all = sample(100);
  const found = clusteredMedian(rank(panel(repeat(100, () => 1).map((y) => [y])), values, all.states), all);
  expect(found).toMatchObject({ value: 50.5, limits: { low: 40, high: 61 } });
});

test("the interval of one share less another never passes 1 or -1", () => {
  const [high, low] = [proportion(sums([4, 4, 4, 1], 4), sample(4)), proportion(sums([0, 0, 0, 1], 4), sample(4))];
  expect(infer(difference(high, low))).toMatchObject({ value: 0.75, limits: near(-0.046, 1, 3) });
  expect(infer(difference(low, high))).toMatchObject({ value: -0.75, limits: near(-1, 0.046, 3) });
});
