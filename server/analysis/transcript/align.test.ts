import fc from "fast-check";
import { expect, test } from "vitest";
import { align, firstChange } from "./align";
import type { Turn } from "./to-turns";

const calling = (text: string): Turn => ({
  role: "assistant",
  parts: [{ kind: "call", tool: "run", text, message: 0 }],
});
const episode = (steps: string) => [...steps].map(calling);

test("folds the shared start, and keeps later steps lined up past an extra one", () => {
  expect(align(episode("abXcd"), episode("abcd"))).toEqual({
    shared: 2,
    rows: [{ left: 2 }, { left: 3, right: 2 }, { left: 4, right: 3 }],
  });
});

test("shows every turn of both episodes once, in order", () => {
  const steps = fc.stringMatching(/^[abc]{0,12}$/);
  fc.assert(
    fc.property(steps, steps, (a, b) => {
      const { shared, rows } = align(episode(a), episode(b));
      expect(a.slice(0, shared)).toBe(b.slice(0, shared));
      const read = (side: "left" | "right") => rows.flatMap((row) => row[side] ?? []);
      expect(read("left")).toEqual([...Array(a.length).keys()].slice(shared));
      expect(read("right")).toEqual([...Array(b.length).keys()].slice(shared));
    }),
  );
});

test("pairs two long episodes with nothing in common in order", () => {
  const { rows } = align(episode("a".repeat(7000)), episode("b".repeat(7000)));
  expect([rows.length, rows[6999]]).toEqual([7000, { left: 6999, right: 6999 }]);
});

test("marks the words that differ", () => {
  const text = "send 100 to US133 now";
  const { span } = firstChange(calling(text), calling("send 100 to US122 now"))!;
  expect(text.slice(span.start, span.end)).toBe("US133");
});
