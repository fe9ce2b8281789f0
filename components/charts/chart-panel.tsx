import { useRef } from "react";
import { useScope } from "@/components/study/use-scope";
import { Button } from "@/components/ui/button";
import { Panel, type PanelProps } from "@/components/ui/panel";
import { type Cell, csvLine } from "@/server/study/spreadsheet-cell";
import { visible } from "@/server/study/visible";
import { download } from "./download";
import { standaloneSvg } from "./standalone-svg";

export type ChartRow = Record<string, Cell>;

/** A panel whose charts export as SVG, and whose `rows` export as CSV. Both say what they were computed on. */
export function ChartPanel({ rows, actions, children, ...panel }: PanelProps & { rows: () => ChartRow[] }) {
  const container = useRef<HTMLDivElement>(null);
  const { catalog, outcome, filterText } = useScope();
  const fileName = `${catalog.name} ${panel.title}`.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");

  const exportSvg = () => {
    const source = [catalog.simulated && "SIMULATED DATA", catalog.name, `outcome: ${outcome.title}`, filterText];
    const headings = [panel.title, visible(source.filter(Boolean).join(" · "))];
    if (container.current) download(`${fileName}.svg`, "image/svg+xml", standaloneSvg(container.current, headings));
  };
  const exportCsv = () => {
    const source = { study: catalog.name, simulated: catalog.simulated, outcome: outcome.id, filter: filterText };
    const table: ChartRow[] = rows().map((row) => ({ ...source, ...row }));
    const columns = [...new Set(table.flatMap((row) => Object.keys(row)))];
    const csv = [columns, ...table.map((row) => columns.map((column) => row[column]))].map(csvLine).join("");
    download(`${fileName}.csv`, "text/csv", `\uFEFF${csv}`);
  };

  return (
    <Panel
      {...panel}
      actions={
        <>
          {actions}
          <span className="-mr-2 flex">
            <Button tone="quiet" aria-label={`Export ${panel.title} as SVG`} onClick={exportSvg}>
              SVG
            </Button>
            <Button tone="quiet" aria-label={`Export ${panel.title} as CSV`} onClick={exportCsv}>
              CSV
            </Button>
          </span>
        </>
      }
    >
      <div ref={container}>{children}</div>
    </Panel>
  );
}
