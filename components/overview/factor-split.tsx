import { useQuery } from "@tanstack/react-query";
import { scaleLinear } from "d3-scale";
import { parseAsIndex, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { AXIS } from "@/components/charts/axes";
import { widenedAxis } from "@/components/charts/band-layout";
import { INTERVAL_KINDS } from "@/components/charts/caption";
import { useDrawnEstimates } from "@/components/charts/drawn-estimates";
import { ChartPanel } from "@/components/charts/export-panel";
import { estimateFigure } from "@/components/charts/table-cells";
import { useFigureWidth } from "@/components/figure/figure-context";
import { useApi } from "@/components/shell/api";
import { splittingFactors } from "@/components/study/splitting-factors";
import { conditionText, useScope } from "@/components/study/use-scope";
import { Select } from "@/components/ui/controls";
import { EstimateText } from "@/components/ui/estimate";
import { compact, count, fixed3 } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Loaded } from "@/components/ui/loaded";
import { Pager } from "@/components/ui/pager";
import { Scroller } from "@/components/ui/panel";
import type { Catalog } from "@/server/analysis/catalog";
import type { Estimate } from "@/server/analysis/estimate";
import { STUDY_KEYS, STUDY_METRICS, type StudyKey } from "@/server/analysis/metrics/metric-table";
import { clampPage } from "@/server/analysis/page-of";
import { visible } from "@/server/core/study/visible";
import { type Overview, type OverviewGroup, tallyText } from "./figures";

const PAGE_SIZE = 25;

const splitParams = {
  by: parseAsString,
  figure: parseAsStringLiteral(STUDY_KEYS).withDefault("rate"),
  page: parseAsIndex.withDefault(0),
};

const endedTitle = ({ selection }: Pick<Catalog, "selection">) =>
  selection === "by-outcome" ? "Picked as yes" : "Ended yes";

export function FactorSplit() {
  const api = useApi();
  const { scope, catalog } = useScope();
  const [{ figure, page, ...params }, setParams] = useQueryStates(splitParams);
  const factors = splittingFactors(catalog).map(({ name }) => name);
  const by = params.by ?? factors.find((name) => !scope.where.some(({ factor }) => factor === name)) ?? factors[0];
  const query = useQuery(api.metrics.overview.queryOptions({ ...scope, by }, { enabled: by !== undefined }));
  if (by === undefined) return null;

  const groups = query.data?.groups ?? [];
  const shownPage = clampPage(page, groups.length, PAGE_SIZE);
  return (
    <ChartPanel
      intervalKind={INTERVAL_KINDS.bootstrap}
      intervalUnit="state"
      title={`${STUDY_METRICS[figure].title} by ${visible(by)}`}
      caption="With 95% intervals. The dashed line is the figure of all these states together."
      help={STUDY_METRICS[figure].help}
      rows={() =>
        groups.flatMap((group) =>
          STUDY_KEYS.map((key) => ({
            by,
            group: group.value,
            states: group.counts.states,
            figure: key,
            ...group[key],
          })),
        )
      }
      table={() => ({
        head: [by, STUDY_METRICS[figure].title, endedTitle(catalog), "States", "Mixed"],
        rows: groups.map(({ value, pooled, counts, [figure]: estimate }) => [
          value ?? conditionText({ factor: by, value }),
          estimateFigure(estimate, { format: fixed3 }),
          { text: tallyText(pooled), fields: { value: pooled.positive, known: pooled.known, unknown: pooled.unknown } },
          counts.states,
          counts.mixedStates,
        ]),
      })}
      warnings={[
        groups.length > PAGE_SIZE &&
          `the chart draws page ${shownPage + 1} of ${Math.ceil(groups.length / PAGE_SIZE)} of the groups`,
      ]}
      actions={
        <>
          <Select label="Split by" value={by} choices={factors} onChange={(name) => setParams({ by: name, page: 0 })} />
          <Select
            label="Figure"
            value={figure}
            choices={STUDY_KEYS.map((value) => ({ value, label: STUDY_METRICS[value].title }))}
            onChange={(key) => setParams({ figure: key })}
          />
        </>
      }
    >
      <Loaded query={query} height={140}>
        {(overview) => <SplitTable overview={overview} by={by} figure={figure} page={shownPage} />}
      </Loaded>
      <Pager
        noun="groups"
        page={shownPage}
        pageSize={PAGE_SIZE}
        total={groups.length}
        onPage={(next) => setParams({ page: next })}
      />
    </ChartPanel>
  );
}

function SplitTable({
  overview,
  by,
  figure,
  page,
}: {
  overview: Overview;
  by: string;
  figure: StudyKey;
  page: number;
}) {
  const { href } = useScope();
  const { groups } = overview;
  const { title } = STUDY_METRICS[figure];
  const axis = widenedAxis(
    groups.flatMap(({ [figure]: { value, low, high } }) => [value, low, high]),
    [0, 1],
  );
  const shown = groups.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  useDrawnEstimates(shown.map((group) => group[figure]));
  const nameOf = ({ value }: OverviewGroup) => visible(value ?? conditionText({ factor: by, value })) || "(empty)";

  return (
    <Scroller label={`Groups by ${visible(by)}`}>
      <table className="data-table whitespace-nowrap">
        <thead>
          <tr>
            <th>{visible(by)}</th>
            <th>{title}</th>
            <th>
              <span className="sr-only">Plot</span>
              <IntervalTicks axis={axis} />
            </th>
            <th data-screen-only>{endedTitle(overview)}</th>
            <th data-screen-only className="text-right">
              States
            </th>
            <th data-screen-only className="text-right">
              Mixed
            </th>
          </tr>
        </thead>
        <tbody>
          {shown.map((group) => {
            const where = [{ factor: by, value: group.value }];
            const estimate = group[figure];
            return (
              <tr key={JSON.stringify(group.value)}>
                <th scope="row" className="max-w-72 min-w-40 whitespace-normal figure:min-w-16 wrap-anywhere">
                  <Link data-row href={href("states", { where })} title={nameOf(group)} className="link font-medium">
                    {nameOf(group)}
                  </Link>
                </th>
                <td className="*:flex-nowrap figure:*:flex-wrap">
                  <EstimateText estimate={estimate} format={fixed3} />
                </td>
                <td>
                  <IntervalMark axis={axis} estimate={estimate} overall={overview[figure]} />
                </td>
                <td data-screen-only className="text-muted">
                  {tallyText(group.pooled)}
                </td>
                <td data-screen-only className="text-right">
                  {count(group.counts.states)}
                </td>
                <td data-screen-only className="text-right">
                  <Link href={href("states", { where, only: "mixed" })} className="link">
                    {count(group.counts.mixedStates)}
                  </Link>
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </Scroller>
  );
}

const [WIDTH, HEIGHT, SIDE] = [240, 22, 10];

type IntervalAxis = { domain: [number, number]; ticks: number[] };

function useScale({ domain }: IntervalAxis) {
  const figureWidth = useFigureWidth();
  const width = figureWidth ? 0.42 * figureWidth : WIDTH;
  return { width, x: scaleLinear(domain, [SIDE, width - SIDE]) };
}

/** The axis over a column of `IntervalMark`s. */
function IntervalTicks({ axis }: { axis: IntervalAxis }) {
  const { width, x } = useScale(axis);
  return (
    <svg width={width} height={14} aria-hidden="true" {...AXIS.tick}>
      {axis.ticks.map((tick) => (
        <text key={tick} x={x(tick)} y={11} textAnchor="middle">
          {compact(tick)}
        </text>
      ))}
    </svg>
  );
}

/** One group's figure and interval, against a line at the figure of all groups together. */
function IntervalMark({ axis, estimate, overall }: { axis: IntervalAxis; estimate: Estimate; overall: Estimate }) {
  const { width, x } = useScale(axis);
  const { value, low, high } = estimate;
  const y = HEIGHT / 2;
  return (
    <svg width={width} height={HEIGHT} aria-hidden="true">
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
