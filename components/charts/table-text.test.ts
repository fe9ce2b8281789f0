import { expect, test } from "vitest";
import { csvTable, latexTable, markdownTable } from "./table-text";

const table = { head: ["model", "rate"], rows: [["=cmd|a_b\n![x](http://a.test) \\input{x}", "47.69%"]] };

test("a name cannot become a formula, a column, an image or a command", () => {
  expect(csvTable(table, { study: "s" })).toBe(
    '\uFEFFmodel,rate,study\n"\'=cmd|a_b\n![x](http://a.test) \\input{x}",47.69%,s\n',
  );
  expect(markdownTable(table, "T")).toContain("| =cmd\\|a\\_b \\!\\[x\\](http\\://a.test) \\\\input{x} | 47.69% |");
  expect(latexTable(table, "T")).toContain(
    "=cmd\\textbar{}a\\_b !{[}x](http://a.test) \\textbackslash{}input\\{x\\} & 47.69\\% \\\\",
  );
});
