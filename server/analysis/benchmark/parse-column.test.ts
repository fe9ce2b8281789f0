import { expect, test } from "vitest";
import { fuzzText } from "@/server/testing/fuzz";
import { parseColumn } from "./parse-column";

test("a mutated column gives finite numbers for known names only", () => {
  const names = ["a b", "c", "d"];
  fuzzText(['"a b", 1.5\nC\t20%\r\nd = -1e3\n'], (text) => {
    for (const [name, value] of parseColumn(text, names).values) {
      expect([names.includes(name), Number.isFinite(value)]).toEqual([true, true]);
    }
  });
});
