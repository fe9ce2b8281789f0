import { listed } from "@/components/ui/format";
import type { PanelProps } from "@/components/ui/panel";
import { ExportPanel, useProvenance } from "./export-panel";
import { csvTable, latexTable, markdownTable, type Table } from "./table-text";

export type { Table };

/** A panel whose table exports as CSV, Markdown and LaTeX. Each says what it was computed on. */
export function TablePanel({
  table,
  svg,
  pooled,
  ...panel
}: PanelProps & { table: () => Table; svg?: (caption: string) => string; pooled?: string[] }) {
  const { line, columns } = useProvenance();
  const caption = `${panel.title} (${line}${pooled?.length ? ` · pooled over ${listed(pooled)}` : ""})`;
  const about = pooled ? { ...columns, pooled: pooled.join(", ") } : columns;
  const exports = [
    ...(svg ? [{ name: "SVG", extension: "svg", type: "image/svg+xml", content: () => svg(caption) }] : []),
    { name: "CSV", extension: "csv", type: "text/csv", content: () => csvTable(table(), about) },
    { name: "Markdown", extension: "md", type: "text/markdown", content: () => markdownTable(table(), caption) },
    { name: "LaTeX", extension: "tex", type: "application/x-tex", content: () => latexTable(table(), caption) },
  ];
  return <ExportPanel {...panel} exports={exports} />;
}
