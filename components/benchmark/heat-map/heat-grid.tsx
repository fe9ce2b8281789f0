import type { KeyboardEvent } from "react";
import { valueLabel } from "@/components/benchmark/common/group-label";
import { behind } from "@/components/benchmark/common/linked-rate";
import { useScope } from "@/components/study/use-scope";
import { qColour } from "@/components/ui/colours";
import { Link } from "@/components/ui/link";
import { Scroller } from "@/components/ui/panel";
import { rateCell } from "@/components/ui/rate";
import { shortenAmong } from "@/components/ui/shorten-among";
import type { HeatMap } from "@/server/analysis/rates/heat-map";
import { visible } from "@/server/core/study/visible";
import { cellText } from "./heat-figure";

/** The colour scale, made translucent so that text stays readable on it in both themes. */
const fill = (value: number) =>
  `color-mix(in srgb, ${qColour(value)} ${value === 0 || value === 1 ? 58 : 50}%, var(--color-surface))`;

/** The grid is one tab stop; arrows move to the nearest cell that has runs. */
function moveFocus(event: KeyboardEvent<HTMLTableElement>) {
  const cell = event.target instanceof Element ? event.target.closest("td") : null;
  if (!cell || !event.key.startsWith("Arrow")) return;
  const links = [...event.currentTarget.querySelectorAll<HTMLElement>("td a")];
  const inColumn = links.filter((link) => link.closest("td")?.cellIndex === cell.cellIndex);
  const line = event.key === "ArrowUp" || event.key === "ArrowDown" ? inColumn : links;
  const step = event.key === "ArrowUp" || event.key === "ArrowLeft" ? -1 : 1;
  line[line.findIndex((link) => cell.contains(link)) + step]?.focus();
  event.preventDefault();
}

export function HeatGrid({ map }: { map: HeatMap }) {
  const { href } = useScope();
  const [down, across] = map.axes;
  const rowLabels = map.rows.map(({ value }) => valueLabel(value));
  const columnLabels = map.columns.map(valueLabel);
  const isDense = map.columns.length > 8;
  // Narrow enough for a whole suite of scenarios on a laptop's screen.
  const cellSize = map.columns.length > 30 ? "min-w-5 text-[10px] tracking-tighter" : "min-w-9";
  return (
    <>
      <div className="mb-2 flex flex-wrap items-center gap-x-4 gap-y-1 text-xs text-muted">
        <span className="flex gap-px text-[11px] text-ink">
          {[0, 0.25, 0.5, 0.75, 1].map((value) => (
            <span key={value} className="w-10 text-center" style={{ background: fill(value) }}>
              {100 * value}%
            </span>
          ))}
        </span>
        <span>* some runs unknown</span>
        <span>? all unknown</span>
        <span>Blank: no runs</span>
      </div>
      <Scroller label="Heat map cells" className="max-h-[82vh] lg:max-h-[max(82vh,63rem)]">
        <table onKeyDown={moveFocus} className="border-separate border-spacing-0 text-[11px] tabular-nums">
          <thead className="sticky top-0 z-20 bg-surface">
            <tr>
              <th
                scope="col"
                className="sticky left-0 bg-surface pr-3 pb-1 text-left align-bottom font-medium text-muted"
              >
                {visible(down)} ↓ {visible(across)} →
              </th>
              {map.columns.map((value) => (
                <th key={value} scope="col" title={valueLabel(value)} className="pb-1 align-bottom font-normal">
                  <span
                    className={
                      isDense
                        ? "inline-block max-h-44 rotate-180 truncate align-bottom [writing-mode:vertical-rl]"
                        : "block w-32 px-1 break-words"
                    }
                  >
                    {isDense ? shortenAmong(valueLabel(value), columnLabels, 28) : valueLabel(value)}
                  </span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {map.rows.map((row, position) => {
              const cells = new Map(row.cells.map((cell) => [cell.column, cell]));
              return (
                <tr key={row.value} className="group">
                  <th
                    scope="row"
                    title={valueLabel(row.value)}
                    className="sticky left-0 z-10 max-w-36 truncate bg-surface pr-3 text-left font-normal group-hover:bg-sunken sm:max-w-72"
                  >
                    {shortenAmong(valueLabel(row.value), rowLabels, 46)}
                  </th>
                  {map.columns.map((value, column) => {
                    const cell = cells.get(column);
                    if (!cell)
                      return (
                        <td
                          key={value}
                          className="border-r border-b border-surface bg-sunken/50 group-hover:bg-sunken"
                        />
                      );
                    const where = [
                      ...map.condition.where,
                      ...map.defense.where,
                      { factor: down, value: row.value },
                      { factor: across, value },
                    ];
                    const name = `${valueLabel(row.value)}, ${valueLabel(value)}: ${rateCell(cell)}`;
                    return (
                      <td
                        key={value}
                        className="border-r border-b border-surface p-0"
                        style={{ background: cell.value === null ? undefined : fill(cell.value) }}
                      >
                        <Link
                          href={href("states", { where, only: behind(cell) })}
                          title={name}
                          aria-label={name}
                          tabIndex={position === 0 && cell === row.cells[0] ? 0 : -1}
                          className={`block scroll-mt-48 text-center leading-[19px] -outline-offset-2 outline-ink hover:outline-2 ${cellSize}`}
                        >
                          {cellText(cell, isDense ? "" : "%")}
                          {!isDense && cell.value !== null && ` (${cell.positive}/${cell.n})`}
                        </Link>
                      </td>
                    );
                  })}
                </tr>
              );
            })}
          </tbody>
        </table>
      </Scroller>
    </>
  );
}
