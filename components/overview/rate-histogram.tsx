import { max, sum } from "d3-array";
import { scaleLinear } from "d3-scale";
import { AXIS } from "@/components/charts/axes";
import { ChartPanel } from "@/components/charts/export-panel";
import { Legend, LegendItem } from "@/components/charts/legend";
import { useChartHeight } from "@/components/figure/figure-context";
import { useScope } from "@/components/study/use-scope";
import { qColour } from "@/components/ui/colours";
import { compact, count, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Empty } from "@/components/ui/notices";
import { useWidth } from "@/components/ui/use-width";
import type { Overview } from "./figures";

const [HEIGHT, TOP, BOTTOM, SIDE] = [264, 18, 38, 6];
const PALE = 0.3;

export function RateHistogram({ overview: { histogram, statesWithoutRate, rate } }: { overview: Overview }) {
  const missing = statesWithoutRate ? ` Left out: ${plural(statesWithoutRate, "state")} without a rate.` : "";
  return (
    <ChartPanel
      description={`How many states have each rate.${missing}`}
      n={plural(
        sum(histogram, (bin) => bin.states),
        "state",
      )}
      intervalUnit={null}
      title="State rates"
      caption={`A bar opens its states.${missing}`}
      help="How many states have each rate. Bars at the two ends are states that settle the outcome; bars between them are states where it is still open when the reasoning begins. A bin holds its lower edge, and the last holds 1 too."
      rows={() => histogram}
    >
      {rate.value === null ? <Empty title="No state has a rate">{rate.reason}</Empty> : <Bars bins={histogram} />}
    </ChartPanel>
  );
}

function Bars({ bins }: { bins: Overview["histogram"] }) {
  const { href } = useScope();
  const [ref, width] = useWidth();
  const height = useChartHeight(HEIGHT);
  const floor = height - BOTTOM;
  const x = scaleLinear([0, 1], [SIDE, width - SIDE]);
  const y = scaleLinear([0, max(bins, (bin) => bin.states) || 1], [floor, TOP]);

  return (
    <>
      <Legend>
        {Object.entries({ "Mixed states": 1, "Other states": PALE }).map(([label, opacity]) => (
          <LegendItem key={label} label={label}>
            <svg width="10" height="10" aria-hidden="true">
              <rect width="10" height="10" rx="2" fill="var(--color-muted)" fillOpacity={opacity} />
            </svg>
          </LegendItem>
        ))}
      </Legend>
      <div ref={ref} style={{ height }} className="relative">
        {width > 0 && (
          <svg width={width} height={height} aria-label="States by their rate" className="absolute" {...AXIS.tick}>
            {bins.map(({ from, to, states, mixed }) => {
              if (!states) return null;
              const bar = { x: x(from) + 1.5, width: x(to) - x(from) - 3, fill: qColour((from + to) / 2) };
              const label = `Rate ${compact(from)} to ${compact(to)}: ${plural(states, "state")}, ${count(mixed)} mixed`;
              return (
                <Link
                  key={from}
                  href={href("states", { minRate: from, maxRate: to })}
                  aria-label={label}
                  className="group"
                >
                  <title>{label}</title>
                  <rect {...bar} height={floor} rx={3} className="fill-surface group-hover:fill-sunken" />
                  <rect {...bar} y={y(states)} height={floor - y(states)} fillOpacity={PALE} />
                  <rect {...bar} y={y(mixed)} height={floor - y(mixed)} />
                  <text x={x((from + to) / 2)} y={y(states) - 5} textAnchor="middle" fill="var(--color-ink)">
                    {count(states)}
                  </text>
                </Link>
              );
            })}
            <path d={`M${SIDE} ${floor + 0.5}H${width - SIDE}`} stroke={AXIS.stroke} />
            {x.ticks(10).map((tick) => (
              <text key={tick} x={x(tick)} y={floor + 15} textAnchor="middle">
                {compact(tick)}
              </text>
            ))}
            <text x={width / 2} y={height - 4} textAnchor="middle" fontSize={12}>
              The share of a state's branches that ended yes
            </text>
          </svg>
        )}
      </div>
    </>
  );
}
