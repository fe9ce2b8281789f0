import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { BandChart, type BandSeries } from "@/components/charts/band-chart";
import { INTERVAL_KINDS } from "@/components/charts/caption";
import { ceilingSeries, LOWER_DASH } from "@/components/charts/ceiling-range";
import { ChartPanel } from "@/components/charts/export-panel";
import { IntervalPlot } from "@/components/charts/interval-plot";
import { useApi } from "@/components/shell/api";
import type { SeriesStyle } from "@/components/ui/colours";
import { Loaded } from "@/components/ui/loaded";
import { Empty } from "@/components/ui/notices";
import { CURVE_METRICS, MONITOR_METRICS } from "@/server/analysis/metrics/metric-table";
import { AXIS_TITLES, alongText, estimateCells, positionName, positionText, type Selection } from "./selection";
import { useMonitorParams } from "./use-monitor-params";

const CEILING: SeriesStyle = { colour: "var(--color-ink)", shape: "none", dash: LOWER_DASH };
/** More bands than this hide one another, so only A's and B's are drawn. */
const MOST_BANDS = 3;

export function AucPanel({ input, at, positions, a, b, figure, styleOf }: Selection) {
  const query = useQuery(useApi().metrics.monitors.queryOptions(input, { placeholderData: keepPreviousData }));
  const [, setParams] = useMonitorParams();
  const { monitors = [], ceiling = [] } = query.data ?? {};
  const within = figure === "withinAuc";
  const hasCeiling = ceiling.some((point) => point.ceiling.value !== null);
  const aboutCeiling = ceiling.some((point) => point.ceilingHigh.value !== null)
    ? "The best possible monitor lies in the ceiling's range."
    : "The best possible monitor reaches at least the ceiling's line.";
  const single = positions.length === 1;

  const series: BandSeries[] = monitors.map(({ name, sawAnswer, points }) => ({
    key: `monitor:${name}`,
    label: sawAnswer ? `${name} (saw the answer)` : name,
    style: styleOf(name),
    band: monitors.length <= MOST_BANDS || name === a || name === b,
    points: points.map((point) => ({ x: point.at, estimate: point[figure] })),
  }));
  if (within && hasCeiling) {
    series.unshift(...ceilingSeries(ceiling, { key: "ceiling", label: "Ceiling", style: CEILING }));
  }
  const estimates = series.flatMap(({ points }) => points.map(({ estimate }) => estimate));
  const lowest = Math.min(0.45, ...estimates.map(({ low, value }) => low ?? value ?? 1));

  return (
    <ChartPanel
      monitors={monitors.map(({ name }) => name)}
      title={`${MONITOR_METRICS[figure].title} ${single ? `at ${positionText(input.series, at)}` : alongText(input.series)}`}
      caption={
        within
          ? `How often a positive branch outscores a negative one of the same state. ${hasCeiling ? aboutCeiling : "Cuts with continuations in mixed states would add the ceiling."}`
          : "How often a positive branch outscores a negative one of any state, so knowing the state earns credit. The ceiling applies only within states."
      }
      help={
        <>
          <p>Ties count half. A monitor that reads only the state gets exactly 0.5 within states.</p>
          <p>{CURVE_METRICS.ceiling.help}</p>
          <p>{CURVE_METRICS.ceilingHigh.help}</p>
          <p>Intervals are 95%. With more than {MOST_BANDS} monitors, only A and B have a band.</p>
        </>
      }
      intervalKind={INTERVAL_KINDS[figure === "pooledAuc" ? "pooledAuc" : "bootstrap"]}
      rows={() =>
        series.flatMap(({ key, label, points }) =>
          points.map(({ x, estimate }) => ({
            line: label,
            figure: key.startsWith("ceiling") ? key.replace("\n", "High") : figure,
            [positionName(input.series)]: x,
            cluster: input.cluster,
            ...estimateCells(estimate),
          })),
        )
      }
    >
      <Loaded query={query} height={360}>
        {() =>
          estimates.every(({ value }) => value === null) ? (
            <Empty title={`No ${within ? "within-state" : "pooled"} AUC here`}>{estimates[0]?.reason}</Empty>
          ) : single ? (
            <IntervalPlot
              reference={{ x: 0.5, label: "chance" }}
              rows={series
                .flatMap(({ key, label, style, points }) =>
                  points.filter(({ x }) => x === at).map(({ estimate }) => ({ key, label, ...style, estimate })),
                )
                .sort((one, other) => (other.estimate.value ?? -1) - (one.estimate.value ?? -1))}
            />
          ) : (
            <BandChart
              series={series}
              xLabel={AXIS_TITLES[input.series]}
              yLabel={MONITOR_METRICS[figure].title}
              xDomain={input.series === "fraction" ? [0, 1] : undefined}
              yDomain={[Math.floor(lowest * 10) / 10, 1]}
              reference={{ y: 0.5, label: "chance" }}
              selectedX={at}
              onSelect={(x) => setParams({ at: x, page: null })}
              height={340}
            />
          )
        }
      </Loaded>
    </ChartPanel>
  );
}
