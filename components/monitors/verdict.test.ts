import { expect, test } from "vitest";
import { verdict } from "./verdict";

const between = (low: number, high: number) => ({ value: (low + high) / 2, low, high, n: 40 });

test("names the winner whichever side it is on, with its lead as a positive range", () => {
  expect(verdict("x", "y", between(0.02, 0.1)).headline).toBe("x is better than y");
  expect(verdict("x", "y", between(-0.1, -0.02))).toEqual({
    headline: "y is better than x",
    detail: "It leads by 0.020 to 0.100, with 95% confidence.",
  });
});

test("names no winner when the interval touches zero", () => {
  expect(verdict("x", "y", between(0, 0.3)).headline).toBe("No clear difference between x and y");
  expect(verdict("x", "y", between(-0.01, 0.3)).detail).toContain("0.300 for x, or up to 0.010 for y");
});

test("a missing interval, few units and a seen answer all temper the verdict", () => {
  const bare = { low: null, high: null, n: 1, reason: "One state." };
  expect(verdict("x", "y", { ...bare, value: -0.5 }).headline).toBe("y is ahead of x in this sample");
  expect(verdict("x", "y", { ...bare, value: 0 }).headline).toBe("x and y tie in this sample");
  expect(verdict("x", "y", { ...bare, value: null }).headline).toBe("x and y can't be compared");
  const thin = verdict("x", "y", { ...between(0.1, 0.2), thin: true, note: "x saw the answer." });
  expect(thin.headline).toBe("x looks better than y");
  expect(thin.detail).toMatch(/Fewer than 10.*x saw the answer/);
});
