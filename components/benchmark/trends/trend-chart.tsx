import { axisOf, rateAxis } from "@/components/benchmark/common/axis-of";
import { useMeasureTitles } from "@/components/benchmark/common/measures";
import { AXIS } from "@/components/charts/axes";
import { INTERVAL_KINDS, sizeText } from "@/components/charts/caption";
import { ChartPanel } from "@/components/charts/export-panel";
import { Plot } from "@/components/charts/plot";
import { useScope } from "@/components/study/use-scope";
import { seriesStyle } from "@/components/ui/colours";
import { compact, plural } from "@/components/ui/format";
import { useNavigate } from "@/components/ui/link";
import { rateCell } from "@/components/ui/rate";
import { visible } from "@/server/core/study/visible";
import type { TrendResult } from "./trend-notes";

/** Past this many points, names and intervals would hide the trend. */
const MOST_NAMED = 15;
/** A name this near the top would be cut off, so it goes under its point. */
const NAME_HEIGHT = 18;
const { colour } = seriesStyle(0);

export function TrendChart({ result, property, isOfRun }: { result: TrendResult; property: string; isOfRun: boolean }) {
  const { href } = useScope();
  const navigate = useNavigate();
  const measure = useMeasureTitles().attack;
  const { by, points, line } = result;
  const band = line?.band ?? [];
  const isNamed = points.length <= MOST_NAMED;
  const xAxis = axisOf(
    visible(property),
    points.map(({ x }) => x),
    compact,
  );
  const yAxis = rateAxis(visible(measure), [...points.map(({ rate }) => rate), ...band], 0);
  const middle = (xAxis.domain[0] + xAxis.domain[1]) / 2;
  const title = visible(`${measure} against ${isOfRun ? property.toLowerCase() : property}`);

  return (
    <ChartPanel
      intervalKind={INTERVAL_KINDS.rate}
      n={`${plural(points.length, "point")} of ${
        sizeText(
          points.map(({ rate }) => rate.n),
          "run",
        ) ?? "no runs"
      }`}
      title={title}
      caption={`A point for each ${visible(by)}, with the least-squares line and its 95% band.${isOfRun ? " Following an injection takes turns and tokens too, so this may be an effect of the outcome." : ""}`}
      help="Each point weighs the same in the line. The band is for the mean rate at a value, not for a new point, and is cut off at 0% and 100%. A point opens its runs."
      rows={() => [
        ...points.map(({ group, x, rate: { value, low, high, n } }) => ({
          mark: "point",
          by,
          group,
          property,
          x,
          rate: value,
          low,
          high,
          n,
        })),
        ...band.map(({ x, value, low, high }) => ({ mark: "line", by, property, x, rate: value, low, high })),
      ]}
    >
      <Plot label={title} x={xAxis} y={yAxis} height={380}>
        {(x, y) => {
          const edge = (end: "low" | "high") =>
            band.flatMap((at) => (at[end] === null ? [] : `${x(at.x)},${y(Math.max(0, Math.min(1, at[end])))}`));
          const fitted = band
            .filter(({ value }) => value > -1e-9 && value < 1 + 1e-9)
            .map((at) => `${x(at.x)},${y(at.value)}`);
          const taken: { left: number; right: number; y: number }[] = [];
          return (
            <>
              <polygon
                points={[...edge("low"), ...edge("high").reverse()].join(" ")}
                fill={colour}
                fillOpacity={0.13}
              />
              <polyline points={fitted.join(" ")} fill="none" stroke={colour} strokeWidth={2} />
              {points.map(({ group, rate, ...point }) => {
                const [cx, cy, isRight] = [x(point.x), y(point.y), point.x > middle];
                const width = 8 + 6 * group.length;
                const nameY = cy < NAME_HEIGHT ? cy + 14 : cy - 5;
                const box = { left: isRight ? cx - width : cx, right: isRight ? cx : cx + width, y: nameY };
                const hasRoom =
                  isNamed &&
                  !taken.some(
                    (other) => Math.abs(other.y - nameY) < 12 && other.left < box.right && box.left < other.right,
                  );
                if (hasRoom) taken.push(box);
                return (
                  // biome-ignore lint/a11y/noStaticElementInteractions: the table under the chart holds the same links.
                  <g
                    key={group}
                    className="cursor-pointer"
                    onClick={() =>
                      navigate(href("states", { where: [{ factor: by, value: group }, ...result.covers] }))
                    }
                  >
                    <title>{visible(`${group}: ${rateCell(rate)} at ${compact(point.x)}`)}</title>
                    {isNamed && rate.low !== null && rate.high !== null && (
                      <path
                        d={`M${cx} ${y(rate.low)}V${y(rate.high)}`}
                        stroke="var(--color-line-strong)"
                        strokeWidth={1.5}
                      />
                    )}
                    <circle
                      cx={cx}
                      cy={cy}
                      r={isNamed ? 4.5 : 3.5}
                      fill="var(--color-ink)"
                      fillOpacity={isNamed ? 1 : 0.6}
                      stroke="var(--color-surface)"
                    />
                    {hasRoom && (
                      <text x={cx + (isRight ? -8 : 8)} y={nameY} textAnchor={isRight ? "end" : "start"} {...AXIS.tick}>
                        {visible(group)}
                      </text>
                    )}
                  </g>
                );
              })}
            </>
          );
        }}
      </Plot>
    </ChartPanel>
  );
}
