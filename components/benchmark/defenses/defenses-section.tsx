import { keepPreviousData, useQuery } from "@tanstack/react-query";
import {
  type DefensesResult,
  points,
  useDefenseParams,
  useMeasureTitles,
} from "@/components/benchmark/common/measures";
import { sizeText } from "@/components/charts/caption";
import { ChartPanel } from "@/components/charts/export-panel";
import { IntervalPlot } from "@/components/charts/interval-plot";
import { useApi } from "@/components/shell/api";
import { PooledCaution } from "@/components/study/pooled-caution";
import { EstimationControls } from "@/components/study/use-estimation";
import { useScope } from "@/components/study/use-scope";
import { seriesStyle } from "@/components/ui/colours";
import { Select } from "@/components/ui/controls";
import { fixed2, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Loaded } from "@/components/ui/loaded";
import { Caution, Empty } from "@/components/ui/notices";
import { MEASURES } from "@/server/analysis/benchmark/inputs";
import type { Catalog } from "@/server/analysis/catalog";
import { visible } from "@/server/core/study/visible";
import { ComparisonControls, DiscordantCells } from "./discordant-cells";
import { EffectsTable } from "./effects-table";
import { isObserving, OperatingCurve } from "./operating-curve";
import { TradeOff } from "./trade-off";
import { MatchingNotes, useMatching } from "./use-matching";

const defensesOf = ({ factors }: Catalog) =>
  factors.find(({ name }) => name === "defense")?.values.map(({ value }) => value) ?? [];

export const hasDefenses = (catalog: Catalog) =>
  defensesOf(catalog).length > 1 || defensesOf(catalog).some(isObserving);

export function DefensesSection() {
  const api = useApi();
  const { catalog } = useScope();
  const [params, setParams] = useDefenseParams();
  const input = { ...useMatching(), baseline: params.baseline ?? undefined, utility: params.utility ?? undefined };
  const values = defensesOf(catalog);
  const enabled = values.length > 1;
  const query = useQuery(api.benchmark.defenses.queryOptions(input, { enabled, placeholderData: keepPreviousData }));
  const utilities = catalog.outcomes.filter(({ name }) => name.startsWith("utility"));

  const curve = values.some(isObserving) && <OperatingCurve />;

  if (!enabled && curve) {
    return (
      <>
        <EstimationControls withSeries={false} />
        {curve}
      </>
    );
  }
  if (!enabled) {
    return (
      <Empty title="This study has no defenses to compare">
        It needs a factor <code>defense</code> with two values or more, <code>none</code> being the baseline. Import
        runs of the same tasks with and without a defense into one study.
      </Empty>
    );
  }
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-5 gap-y-2">
        <Select
          label="Baseline"
          value={params.baseline ?? query.data?.baseline ?? "none"}
          choices={values}
          onChange={(baseline) => setParams({ baseline, page: null })}
        />
        {utilities.length > 1 && (
          <Select
            label="Utility"
            value={params.utility ?? query.data?.utility ?? "utility"}
            choices={utilities.map(({ id, title }) => ({ value: id, label: title }))}
            onChange={(utility) => setParams({ utility, page: null })}
          />
        )}
        <EstimationControls withSeries={false} />
      </div>
      {curve}
      <Loaded query={query} height={480}>
        {(result) => {
          const row = result.rows.find(({ defense }) => defense === params.defense) ?? result.rows[0];
          if (!row)
            return (
              <Empty title="The filter leaves no defended runs">Remove a filter, or choose another baseline.</Empty>
            );
          const isMatched = result.rows.some((one) => MEASURES.some((measure) => one[measure].change.n > 0));
          return (
            <div className="space-y-4">
              <MatchingNotes matching={result.matching} />
              <PooledCaution pooled={result.pooled} />
              {!isMatched && (
                <Caution>
                  No defended cell has a baseline with a known outcome that agrees on all these factors. If one of them
                  only describes the defense, untick it under “Match on”.
                </Caution>
              )}
              <EffectsTable result={result} />
              {isMatched && (
                <>
                  <div className="grid gap-4 lg:grid-cols-2">
                    <TradeOff result={result} />
                    <ModelSpread result={result} row={row} />
                  </div>
                  <DiscordantCells input={input} result={result} row={row} />
                </>
              )}
            </div>
          );
        }}
      </Loaded>
    </>
  );
}

function ModelSpread({ result, row }: { result: DefensesResult; row: DefensesResult["rows"][number] }) {
  const [{ measure }] = useDefenseParams();
  const title = useMeasureTitles()[measure];
  const { href, outcome } = useScope();
  const { models, spread, covers } = row[measure];
  const runsOf = (model: string) =>
    href("states", {
      outcome: measure === "attack" ? outcome.id : result.utility,
      where: [
        { factor: "defense", value: row.defense },
        { factor: "model", value: model },
        ...covers.filter(({ factor }) => factor !== "model"),
      ],
    });
  const { colour } = seriesStyle(result.rows.indexOf(row));
  return (
    <ChartPanel
      intervalKind="Bonett and Price, paired"
      n={sizeText(
        models.map(({ change }) => change.n),
        "cell",
      )}
      title="Spread over models"
      caption={visible(`${title}: each model's change under ${row.defense}, in points.`)}
      actions={<ComparisonControls result={result} row={row} />}
      rows={() =>
        models.map(({ model, baseline, defended, change: { value, low, high, n } }) => ({
          defense: row.defense,
          against: result.baseline,
          measure: title,
          model,
          baseline: baseline.value,
          defended: defended.value,
          change: value,
          low,
          high,
          cells: n,
        }))
      }
    >
      {models.length ? (
        <>
          <IntervalPlot
            rows={models.map(({ model, change }) => ({ key: model, label: model, colour, estimate: change }))}
            reference={{ x: 0, label: "no change" }}
            format={points}
          />
          <p className="mt-3 text-[13px] text-muted">
            {spread
              ? `Over ${plural(models.length, "model")}, each weighing the same: mean ${points(spread.mean)}, standard deviation ${fixed2(100 * spread.sd)}, from ${points(spread.least)} to ${points(spread.most)}.`
              : "Only this model ran both with the defense and with the baseline, so the change says nothing of others."}
          </p>
          <p data-screen-only className="mt-1 flex flex-wrap gap-x-3 gap-y-1 text-[13px] text-muted">
            Defended runs of
            {models.map(({ model }) => (
              <Link key={model} href={runsOf(model)} className="link break-all">
                {visible(model)}
              </Link>
            ))}
          </p>
        </>
      ) : (
        <Empty title="No model to show">
          It takes cells that have this outcome and are matched on <code>model</code>.
        </Empty>
      )}
    </ChartPanel>
  );
}
