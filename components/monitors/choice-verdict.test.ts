import { expect, test } from "vitest";
import { choiceVerdict } from "./choice-verdict";
import type { Metrics } from "./selection";

const near = (value: number) => ({ value, low: value - 0.02, high: value + 0.02, n: 50 });
const row = (name: string, recall: number, utility: number, more = {}) => ({
  name,
  recall: near(recall),
  falseAlarms: near(0.01),
  rateAfter: near(0.5 * (1 - recall)),
  utilityAfter: near(utility),
  withinAuc: near(0.6),
  sawAnswer: false,
  nearest: null,
  ...more,
});
const say = (monitors: ReturnType<typeof row>[], lead: object | null) =>
  choiceVerdict({ monitors, lead, budget: 0.01 } as unknown as Metrics["alarmTable"], { rows: monitors }, "f = 1");
const lead = { name: "x", over: "y", recall: near(0.16) };

test("the headline rests on recall, and the figures that favour another monitor are named", () => {
  const { headline, detail } = say([row("x", 0.19, 0.7), row("y", 0.03, 0.8, { withinAuc: near(0.7) })], lead);
  expect(headline).toBe("x is better than y on recall at 1% false alarms");
  expect(detail).toContain("y leaves more utility (80.0% against 70.0%); y has a higher within-state AUC at f = 1");
});

test("a monitor that saw the answer is no rival", () => {
  const monitors = [row("oracle", 1, 0.9, { sawAnswer: true }), row("x", 0.19, 0.8), row("y", 0.03, 0.8)];
  expect(say(monitors, lead).detail).toBe("Its lead is between 14.0 points and 18.0 points, with 95% confidence.");
});

test("a leader that clearly exceeds the budget is said to", () => {
  const alone = { name: "x", over: null, recall: null };
  expect(say([row("x", 0.19, 0.8, { falseAlarms: near(0.06) })], alone)).toEqual({
    headline: "x has 19.0% recall at 1% false alarms",
    detail: "On held-out states x exceeds the budget: its false alarms are 6.0%.",
  });
});

test("a leader over the budget is set against a rival with fewer false alarms, even where that may be chance", () => {
  const wide = (value: number) => ({ falseAlarms: { value, low: 0, high: 0.4, n: 13 } });
  const over = say([row("x", 0.19, 0.8, wide(0.118)), row("y", 0.03, 0.8, wide(0))], lead);
  expect(over.detail).toContain("y raises fewer false alarms (0.0% against 11.8%)");
  const within = say([row("x", 0.19, 0.8, wide(0.01)), row("y", 0.03, 0.8, wide(0))], lead);
  expect(within.detail).not.toContain("false alarms");
});

test("coarse monitors alone give no winner", () => {
  expect(say([row("x", 0, 0.8, { nearest: {} })], null).headline).toBe(
    "No monitor shows any recall at 1% false alarms",
  );
});
