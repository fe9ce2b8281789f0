import fc from "fast-check";
import { expect, test } from "vitest";
import { runs, widenedAxis } from "./band-layout";

test("an axis keeps its domain while the values fit", () => {
  expect(widenedAxis([0.2, null, 0.9], [0, 1])).toEqual({ domain: [0, 1], ticks: [0, 0.2, 0.4, 0.6, 0.8, 1] });
});

test("an axis holds every value and has a width", () => {
  const value = fc.integer({ min: -300, max: 300 }).map((hundredths) => hundredths / 100);
  fc.assert(
    fc.property(fc.array(value), fc.boolean(), (values, hasDomain) => {
      const [low, high] = widenedAxis(values, hasDomain ? [0, 1] : undefined).domain;
      expect(low).toBeLessThan(high);
      expect(values.filter((own) => own < low || own > high)).toEqual([]);
    }),
  );
});

test("an undefined point breaks a line, and a zero does not", () => {
  expect(runs([null, 1, 0, null, null, 3], (value) => value)).toEqual([[1, 0], [3]]);
});
