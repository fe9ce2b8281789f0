import clsx from "clsx";
import type { ReactNode } from "react";
import { Scroller } from "./panel";

export type Column<Row> = {
  title: ReactNode;
  cell: (row: Row, index: number) => ReactNode;
  /** Its cells name their rows. */
  isHeader?: boolean;
  /** For its title and its cells alike. */
  className?: string;
};

type Props<Row> = {
  label: string;
  rows: Row[];
  rowKey: (row: Row) => string | number;
  /** False leaves a column out. */
  columns: (Column<NoInfer<Row>> | false)[];
  isCurrent?: (row: Row) => boolean;
  className?: string;
};

/** A table with one cell for each row and column, in a box that scrolls. */
export function DataTable<Row>({ label, rows, rowKey, columns, isCurrent, className }: Props<Row>) {
  const shown = [...columns.filter((column) => column !== false).entries()];
  return (
    <Scroller label={label}>
      <table className={clsx("data-table", className)}>
        <thead>
          <tr>
            {shown.map(([place, { title, className }]) => (
              <th key={place} scope="col" className={className}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={rowKey(row)} className={clsx("align-baseline", isCurrent?.(row) && "bg-sunken")}>
              {shown.map(([place, { cell, isHeader, className }]) => {
                const Cell = isHeader ? "th" : "td";
                return (
                  <Cell key={place} scope={isHeader ? "row" : undefined} className={className}>
                    {cell(row, index)}
                  </Cell>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
