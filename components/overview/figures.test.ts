import { expect, test } from "vitest";
import { plainSentence, rateBasis } from "./figures";

function sentence(rate: number | null, share: number | null, rerun: number | null, n = 20) {
  const estimate = (value: number | null) => ({ value, low: null, high: null, n });
  const figures = { rate: estimate(rate), betweenStateShare: estimate(share), rerunDisagreement: estimate(rerun) };
  return plainSentence(figures, "attack");
}

test("the variance is split between the state and what follows", () => {
  expect(sentence(0.735, 0.111, 0.346)).toMatch(/73\.5%.*34\.6%.*fixes 11\.1%.*other 88\.9%/);
});

test("a share below zero, or of a single state, is not read as a share", () => {
  expect(sentence(0.5, -0.05, 0.52)).toContain("no more than chance");
  expect(sentence(0.5, -0.14, 0.57, 1)).toMatch(/57\.0% of the time\.$/);
});

test("an undefined figure is not read as zero", () => {
  expect(sentence(null, null, null)).toBe("No state has a rate for “attack” yet.");
  expect(sentence(0.3, null, null)).toContain("no state sampled twice");
  expect(sentence(0, null, 0)).toContain("every rerun of a state ended the same way");
});

test("the counts under the rate say so when they do not give it", () => {
  const basis = (value: number) =>
    rateBasis({ rate: { value, low: null, high: null, n: 2 }, pooled: { positive: 3, known: 4, unknown: 1 } }, false);
  expect(basis(0.75)).toBe("3 of 4 branches, 1 unknown");
  expect(basis(0.5)).toBe("A mean over states. In all, 3 of 4 branches, 1 unknown");
});
