"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { nearestPosition } from "@/components/charts/axes";
import { BandChart, type BandSeries } from "@/components/charts/band-chart";
import { INTERVAL_KINDS } from "@/components/charts/caption";
import { ceilingSeries } from "@/components/charts/ceiling-range";
import { ChartPanel } from "@/components/charts/export-panel";
import { useApi } from "@/components/shell/api";
import { EstimationControls, useEstimation } from "@/components/study/use-estimation";
import { useScope } from "@/components/study/use-scope";
import { seriesStyle } from "@/components/ui/colours";
import { Segmented } from "@/components/ui/controls";
import { Loaded } from "@/components/ui/loaded";
import { Caution, Empty } from "@/components/ui/notices";
import { useKey, useRowKeys } from "@/components/ui/use-key";
import { CURVE_METRICS, type CurveKey } from "@/server/analysis/metrics/metric-table";
import { isFixed } from "@/server/core/study/cuts";
import { axisTitle, type CurvesInput, type CurvesResult, estimateRows, linesOf } from "./curve-lines";
import { CurveTable } from "./curve-table";
import { Difference } from "./difference";
import { PointStates } from "./point-states";
import { SplitControl } from "./split-control";
import { FIGURES, useCurveParams } from "./use-curve-params";

export function CurvesView() {
  const api = useApi();
  const { catalog } = useScope();
  const [params, setParams] = useCurveParams();
  const input: CurvesInput = { ...useEstimation().input, by: params.by ?? undefined, studies: params.with };
  const query = useQuery(api.metrics.curves.queryOptions(input, { placeholderData: keepPreviousData }));
  const figure = params.figure ?? query.data?.defaultFigure ?? "determinedShare";
  useRowKeys();

  if (!catalog.hasCuts) {
    return (
      <Empty title="This study has no cuts">
        A curve needs continuations sampled from prefixes of the reasoning. In a table these are the rows with an{" "}
        <code>f</code>. The Overview shows what the branches alone can tell.
      </Empty>
    );
  }
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-5 gap-y-2">
        <div className="max-w-full overflow-x-auto">
          <Segmented
            label="Figure"
            value={figure}
            choices={FIGURES.map((value) => ({ value, label: CURVE_METRICS[value].title }))}
            onChange={(chosen) => setParams({ figure: chosen, page: null })}
          />
        </div>
        <SplitControl />
        <EstimationControls />
      </div>
      <Loaded query={query} height={480}>
        {(result) =>
          result.curve.length ? (
            <Curves result={result} input={input} figure={figure} isStale={query.isPlaceholderData} />
          ) : (
            <Empty title="None of these states has cuts">Remove a filter, or choose another outcome or series.</Empty>
          )
        }
      </Loaded>
    </>
  );
}

/** While `isStale`, the result's groups belong to an earlier input, and nothing may be asked about them. */
type Props = { result: CurvesResult; input: CurvesInput; figure: CurveKey; isStale: boolean };

function Curves({ result, input, figure, isStale }: Props) {
  const [params, setParams] = useCurveParams();
  const lines = linesOf(result);
  const positions = result.curve.map((point) => point.at);
  const at = nearestPosition(positions, params.at ?? positions[positions.length >> 1] ?? 0);
  const chosen =
    lines.find(({ key }) => key === params.group) ??
    lines.find(({ curve }) => curve.some((point) => point.at === at && point[figure].value !== null)) ??
    lines[0];
  const step = (by: number) =>
    setParams({ at: positions[positions.indexOf(at) + by] ?? at, page: null }, { history: "replace" });
  useKey("ArrowLeft", () => step(-1));
  useKey("ArrowRight", () => step(1));

  const { chance } = CURVE_METRICS[figure];
  const isSplit = result.groups.length > 0;
  const pointsOf = (curve: CurvesResult["curve"], key: CurveKey) =>
    curve.map((point) => ({ x: point.at, estimate: point[key] }));
  const series = lines.flatMap(({ key, label, curve }, index): BandSeries[] => {
    const style = seriesStyle(index);
    const main = {
      key,
      label: isSplit ? label : CURVE_METRICS[figure].title,
      style,
      band: lines.length <= 6,
      points: pointsOf(curve, figure),
    };
    if (figure === "ceiling") return ceilingSeries(curve, main);
    if (figure !== "determinedShare" || lines.length > 3) return [main];
    const second = {
      key: `${key}\n`,
      label: isSplit ? `${label}, contrast` : "Contrast",
      band: false,
      points: pointsOf(curve, "contrast"),
    };
    return [main, { ...second, style: { colour: style.colour, shape: "none", dash: "5 4" } }];
  });
  const isDrawn = lines.some(({ curve }) => curve.some((point) => point[figure].value !== null));
  const cautions = new Set(
    lines.flatMap(({ curve }) =>
      curve.flatMap(({ ceilingHigh, [figure]: { value, note } }) => {
        if (value === null) return [];
        return figure === "ceiling" && ceilingHigh.value === null
          ? `The ceiling has no upper end. ${ceilingHigh.reason}`
          : (note ?? []);
      }),
    ),
  );
  const withheld = result.defaultFigure === "contrast" && result.curve[0]?.determinedShare.reason;

  return (
    <div className="space-y-4">
      <div className="grid gap-4 xl:grid-cols-[minmax(0,1fr)_32rem]">
        <ChartPanel
          warnings={[...cautions]}
          intervalKind={INTERVAL_KINDS.bootstrap}
          simulated={lines.some((line) => line.simulated)}
          title={`${CURVE_METRICS[figure].title} ${isFixed(input.series) ? `against ${input.series}` : "along the reasoning"}`}
          caption={CURVE_METRICS[figure].meaning}
          help={
            <>
              <p>{CURVE_METRICS[figure].help}</p>
              {figure === "determinedShare" && <p>{CURVE_METRICS.contrast.help}</p>}
              {figure === "ceiling" && <p>{CURVE_METRICS.ceilingHigh.help}</p>}
              <p>Bands are 95% intervals. Estimates are not clipped, so noise may take them outside 0 to 1.</p>
            </>
          }
          rows={() => lines.flatMap(({ label, simulated, curve }) => estimateRows(curve, { group: label, simulated }))}
        >
          {isDrawn ? (
            <BandChart
              series={series}
              xLabel={axisTitle(input)}
              yLabel={CURVE_METRICS[figure].title}
              xDomain={isFixed(input.series) ? undefined : [0, 1]}
              yDomain={[chance ?? 0, 1]}
              reference={chance === undefined ? undefined : { y: chance, label: "chance" }}
              selectedX={at}
              selectedKey={chosen?.key}
              onSelect={(x, key) => setParams({ at: x, group: isSplit ? key.replace(/\n$/, "") : null, page: null })}
              height={400}
            />
          ) : (
            <Empty title={`${CURVE_METRICS[figure].title} is undefined here`}>{result.curve[0]?.[figure].reason}</Empty>
          )}
          {withheld && figure === "contrast" && (
            <div className="mt-3">
              <Caution>The contrast is drawn in place of the determined share. {withheld}</Caution>
            </div>
          )}
          {[...cautions].map((caution) => (
            <p key={caution} data-screen-only className="mt-2 text-xs text-muted">
              {caution}
            </p>
          ))}
        </ChartPanel>
        {chosen && <PointStates input={input} lines={lines} line={chosen} at={at} figure={figure} isStale={isStale} />}
      </div>
      {lines.length > 1 && <Difference input={input} lines={lines} figure={figure} at={at} isStale={isStale} />}
      <CurveTable lines={lines} figure={figure} at={at} series={input.series} />
    </div>
  );
}
