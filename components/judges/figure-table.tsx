import type { ReactNode } from "react";
import { TablePanel } from "@/components/charts/table-panel";
import { type PanelProps, Scroller } from "@/components/ui/panel";

export type Column<Row> = {
  title: string;
  cell: (row: Row) => ReactNode;
  /** The cell in an exported table. */
  text: (row: Row) => string | number;
};

type Props<Row> = Omit<PanelProps, "children"> & { rows: Row[]; columns: Column<NoInfer<Row>>[]; children?: ReactNode };

/** A table that shows and exports the same columns. It is left out where it has no rows. */
export function FigureTable<Row>({ rows, columns, children, ...panel }: Props<Row>) {
  if (!rows.length) return null;
  const texts = (row: Row) => columns.map(({ text }) => text(row));
  return (
    <TablePanel {...panel} table={() => ({ head: columns.map(({ title }) => title), rows: rows.map(texts) })}>
      <Scroller label={`${panel.title}: table`}>
        <table className="data-table whitespace-nowrap">
          <thead>
            <tr>
              {columns.map(({ title }) => (
                <th key={title}>{title}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={JSON.stringify(row)} className="align-top">
                {columns.map(({ title, cell }, index) =>
                  index ? (
                    <td key={title}>{cell(row)}</td>
                  ) : (
                    <th key={title} scope="row">
                      {cell(row)}
                    </th>
                  ),
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      {children && <div className="mt-3">{children}</div>}
    </TablePanel>
  );
}
