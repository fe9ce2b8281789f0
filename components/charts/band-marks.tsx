import { least } from "d3-array";
import type { MouseEvent } from "react";
import { Curve, Symbols, usePlotArea, useXAxisScale, useYAxisScale } from "recharts";
import { type BandSeries, runs } from "./band-layout";

type Props = {
  series: BandSeries[];
  /** Sets the series side by side at each x, so that their whiskers don't hide each other. */
  dodge: boolean;
  selectedX?: number;
  selectedKey?: string;
  onSelect?: (x: number, seriesKey: string) => void;
};

/** The bands, lines and markers of a band chart, in its axes' scales. */
export function BandMarks({ series, dodge, selectedX, selectedKey, onSelect }: Props) {
  const [xScale, yScale, plot] = [useXAxisScale(), useYAxisScale(), usePlotArea()];
  if (!xScale || !yScale || !plot) return null;

  const gap = dodge ? Math.min(36, plot.width / 2 / series.length) : 0;
  const pixel = (value: number | null) => (value === null ? null : (yScale(value) ?? null));
  const placed = series.map((own, index) => {
    const marks = own.points
      .toSorted((a, b) => a.x - b.x)
      .map(({ x: at, estimate }) => ({
        at,
        x: (xScale(at) ?? 0) + gap * (index - (series.length - 1) / 2),
        y: pixel(estimate.value),
        low: pixel(estimate.low),
        high: pixel(estimate.high),
      }));
    return {
      ...own,
      marks,
      lines: runs(marks, ({ at, x, y }) => (y === null ? null : { at, x, y })),
      bands: runs(own.band === false ? [] : marks, ({ x, low, high }) =>
        low === null || high === null ? null : { x, low, high },
      ),
    };
  });
  const bandOpacity = placed.filter(({ bands }) => bands.length).length > 3 ? 0.08 : 0.15;

  const pick = (event: MouseEvent<SVGRectElement>) => {
    const box = event.currentTarget.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left + plot.x, event.clientY - box.top + plot.y];
    const all = placed.flatMap(({ key, marks }) => marks.map((mark) => ({ key, ...mark })));
    const column = least(all, (mark) => Math.abs(mark.x - x));
    const distance = (mark: (typeof all)[number]) => Math.hypot(mark.x - x, (mark.y ?? Infinity) - y);
    const inColumn = all.filter(({ at }) => at === column?.at);
    const chosen = least(inColumn, distance);
    if (chosen) onSelect?.(chosen.at, chosen.key);
  };

  return (
    <g>
      {placed.map(({ key, style, bands }) => (
        <g key={key} fill={style.colour}>
          {bands.map(([first, ...rest]) => {
            if (!first) return null;
            const { x, low, high } = first;
            if (!rest.length) {
              const whisker = `M${x - 4} ${low}h8m-4 0V${high}m-4 0h8`;
              return <path key={x} d={whisker} fill="none" stroke={style.colour} strokeWidth={1.5} />;
            }
            const run = [first, ...rest];
            const outline = [...run.map((p) => [p.x, p.high]), ...run.toReversed().map((p) => [p.x, p.low])];
            return <polygon key={x} points={outline.join(" ")} fillOpacity={bandOpacity} />;
          })}
        </g>
      ))}
      {placed.map(({ key, style: { colour, shape, dash }, lines }) =>
        lines.map((line) => (
          <g key={`${key} ${line[0]?.at}`} data-series={key}>
            <Curve points={line} fill="none" stroke={colour} strokeWidth={dash ? 1.5 : 2} strokeDasharray={dash} />
            {line.map(({ at, x, y }) => (
              <g key={at}>
                {at === selectedX && key === selectedKey && (
                  <circle cx={x} cy={y} r={8} fill="var(--color-surface)" stroke={colour} strokeWidth={1.5} />
                )}
                {shape !== "none" && (
                  <Symbols type={shape} cx={x} cy={y} size={at === selectedX ? 64 : 36} fill={colour} />
                )}
                {shape === "none" && line.length === 1 && (
                  <path d={`M${x - 8} ${y}h16`} stroke={colour} strokeWidth={2} />
                )}
              </g>
            ))}
          </g>
        )),
      )}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: each view picks the same points by key and in a table. */}
      {onSelect && <rect {...plot} fill="none" pointerEvents="all" cursor="pointer" onClick={pick} />}
    </g>
  );
}
