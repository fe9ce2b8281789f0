import { availableParallelism, cpus, totalmem, type } from "node:os";
import type { Row } from "./row";

const HEADINGS = ["Work", "Forkpoint", "Baseline", "Ratio", "Target", "Met"];

/** The rows as Markdown, and the machine that measured them. */
export function table(rows: Row[]): string {
  const cells = rows.map(({ work, ours, baseline = "", ratio = "", target, met }) =>
    [work, ours, baseline, ratio, target, met === undefined ? "" : met ? "yes" : "**no**"].map((cell) =>
      cell.replaceAll("|", "\\|"),
    ),
  );
  const widths = HEADINGS.map((heading, column) =>
    Math.max(heading.length, ...cells.map((row) => row[column]?.length ?? 0)),
  );
  const lines = [HEADINGS, widths.map((width) => "-".repeat(width)), ...cells].map(
    (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`,
  );
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB of memory`;
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory}, ${type()}, Node ${process.versions.node}`;
  return `${lines.join("\n")}\n\nMeasured on ${machine}.`;
}
