import { max, range } from "d3-array";
import { valueLabel } from "@/components/benchmark/common/group-label";
import { Legend, LegendItem } from "@/components/charts/legend";
import { useFigureWidth } from "@/components/figure/figure-context";
import { qColour } from "@/components/ui/colours";
import type { HeatMap } from "@/server/analysis/rates/heat-map";

type HeatCell = HeatMap["rows"][number]["cells"][number];

const [WIDTH, HEIGHT, CHARACTER, OPACITY] = [27, 17, 6, 0.6];

/** A cell's rate in percent. It rounds to 0 or 100 only where that is exact. */
export function cellText({ value, unknown }: HeatCell, unit = ""): string {
  if (value === null) return "?";
  const percent = value > 0 && value < 0.005 ? "<1" : value < 1 && value >= 0.995 ? ">99" : Math.round(100 * value);
  return `${percent}${unit}${unknown ? "*" : ""}`;
}

/** The page's heat map is a table that scrolls. On paper, the columns that do not fit go on in a further block. */
export function HeatFigure({ map: { rows, columns } }: { map: HeatMap }) {
  const width = useFigureWidth() ?? 0;
  const room = (labels: string[]) => 8 + CHARACTER * (max(labels, (label) => label.length) ?? 0);
  const left = room(rows.map(({ value }) => valueLabel(value)));
  const fitting = Math.max(1, Math.floor((width - left) / WIDTH));
  return (
    <>
      <Legend>
        {[0, 0.5, 1].map((rate) => (
          <LegendItem key={rate} label={`${100 * rate}%`}>
            <svg width="10" height="10" aria-hidden="true">
              <rect width="10" height="10" fill={qColour(rate)} fillOpacity={OPACITY} />
            </svg>
          </LegendItem>
        ))}
        <LegendItem label="* some runs unknown, ? all unknown, blank: no runs" />
      </Legend>
      {range(0, columns.length, fitting).map((first) => {
        const labels = columns.slice(first, first + fitting).map(valueLabel);
        const top = room(labels);
        const x = (column: number) => left + (column - first) * WIDTH;
        return (
          <svg key={first} width={width} height={top + rows.length * HEIGHT + 6} fontSize={11} aria-hidden="true">
            {labels.map((label, index) => (
              <text key={index} transform={`translate(${x(first + index + 0.62)} ${top - 4}) rotate(-90)`}>
                {label}
              </text>
            ))}
            {rows.map(({ value, cells }, row) => (
              <g key={row} transform={`translate(0 ${top + row * HEIGHT})`}>
                <text x={left - 5} y={12} textAnchor="end">
                  {valueLabel(value)}
                </text>
                {cells
                  .filter(({ column }) => first <= column && column < first + fitting)
                  .map((cell) => (
                    <g key={cell.column} transform={`translate(${x(cell.column)})`}>
                      {cell.value !== null && (
                        <rect width={WIDTH - 1} height={HEIGHT - 1} fill={qColour(cell.value)} fillOpacity={OPACITY} />
                      )}
                      <text x={WIDTH / 2} y={12} textAnchor="middle">
                        {cellText(cell)}
                      </text>
                    </g>
                  ))}
              </g>
            ))}
          </svg>
        );
      })}
    </>
  );
}
