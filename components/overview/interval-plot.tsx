import { scaleLinear } from "d3-scale";
import { AXIS } from "@/components/charts/axes";
import { compact } from "@/components/ui/format";
import type { Estimate } from "@/server/analysis/estimate";

const [WIDTH, HEIGHT, SIDE] = [240, 22, 10];

type IntervalAxis = { domain: [number, number]; ticks: number[] };

const scaleOf = ({ domain }: IntervalAxis) => scaleLinear(domain, [SIDE, WIDTH - SIDE]);

/** The axis over a column of `IntervalMark`s. */
export function IntervalTicks({ axis }: { axis: IntervalAxis }) {
  const x = scaleOf(axis);
  return (
    <svg width={WIDTH} height={14} aria-hidden="true" {...AXIS.tick}>
      {axis.ticks.map((tick) => (
        <text key={tick} x={x(tick)} y={11} textAnchor="middle">
          {compact(tick)}
        </text>
      ))}
    </svg>
  );
}

/** One group's figure and interval, against a line at the figure of all groups together. */
export function IntervalMark({
  axis,
  estimate,
  overall,
}: {
  axis: IntervalAxis;
  estimate: Estimate;
  overall: Estimate;
}) {
  const x = scaleOf(axis);
  const { value, low, high } = estimate;
  const y = HEIGHT / 2;
  return (
    <svg width={WIDTH} height={HEIGHT} aria-hidden="true">
      <path d={axis.ticks.map((tick) => `M${x(tick)} 0v${HEIGHT}`).join("")} stroke="var(--color-line)" />
      {overall.value !== null && (
        <path d={`M${x(overall.value)} 0v${HEIGHT}`} stroke="var(--color-muted)" strokeDasharray="2 2" />
      )}
      {low !== null && high !== null && (
        <path d={`M${x(low)} ${y}H${x(high)}`} stroke="var(--color-series-1)" strokeWidth={2} strokeLinecap="round" />
      )}
      {value !== null && <circle cx={x(value)} cy={y} r={4} fill="var(--color-series-1)" />}
    </svg>
  );
}
