import { useQuery } from "@tanstack/react-query";
import { parseAsString, useQueryStates } from "nuqs";
import { useState } from "react";
import { useMeasureTitles } from "@/components/benchmark/common/measures";
import { TablePanel } from "@/components/charts/export-panel";
import { numberFigure, rateFigure } from "@/components/charts/table-cells";
import { useApi } from "@/components/shell/api";
import { EstimationControls, useEstimation } from "@/components/study/use-estimation";
import { useScope } from "@/components/study/use-scope";
import { Button } from "@/components/ui/button";
import { Select } from "@/components/ui/controls";
import { DataTable } from "@/components/ui/data-table";
import { compact, count } from "@/components/ui/format";
import { Loaded } from "@/components/ui/loaded";
import { Caution, Empty } from "@/components/ui/notices";
import { Pager } from "@/components/ui/pager";
import { Panel } from "@/components/ui/panel";
import { RateText } from "@/components/ui/rate";
import { usePlace } from "@/components/ui/use-place";
import type { TrendInput } from "@/server/analysis/benchmark/inputs";
import type { Catalog } from "@/server/analysis/catalog";
import { clampPage } from "@/server/analysis/page-of";
import type { Outputs } from "@/server/api/routers/root";
import { visible } from "@/server/core/study/visible";
import { Correlations } from "./correlations";
import { TrendChart } from "./trend-chart";
import { TrendNotes, type TrendResult } from "./trend-notes";

const trendParams = {
  by: parseAsString,
  /** A run's property, `factor:NAME`, or `column`. */
  x: parseAsString,
  /** The supplied column's name, and its lines. */
  column: parseAsString.withDefault(""),
  values: parseAsString.withDefault(""),
};

const RUN_TITLES = {
  turns: "Mean turns",
  reasoningTokens: "Mean reasoning tokens",
  outputTokens: "Mean output tokens",
};

export const hasGroups = ({ factors }: Catalog) => factors.some(({ values }) => values.length > 1);

export function TrendsSection() {
  const api = useApi();
  const { catalog } = useScope();
  const query = useQuery(api.benchmark.trendProperties.queryOptions({ study: catalog.name }));
  const factors = catalog.factors.filter(({ values }) => values.length > 1);
  const groupings = factors.filter(({ values }) => values.length > 2).map(({ name }) => name);
  const usual = ["model", "task"].find((name) => groupings.includes(name)) ?? groupings[0] ?? factors[0]?.name;
  if (usual === undefined) {
    return (
      <Empty title="This study has no groups to plot">
        A trend needs a factor with several values, such as <code>model</code> or <code>task</code>.
      </Empty>
    );
  }
  return (
    <Loaded query={query} height={480}>
      {(properties) => <Trend properties={properties} usual={usual} />}
    </Loaded>
  );
}

function Trend({ properties, usual }: { properties: Outputs["benchmark"]["trendProperties"]; usual: string }) {
  const api = useApi();
  const { catalog, scope } = useScope();
  const { cluster } = useEstimation().input;
  const [params, setParams] = useQueryStates(trendParams);
  type Choice = { value: string; label: string; property: TrendInput["property"] };
  const supplied: Choice = {
    value: "column",
    label: params.column || "Your own column",
    property: { kind: "column", text: params.values },
  };
  const choices: Choice[] = [
    ...properties.run.map(
      (name): Choice => ({ value: name, label: RUN_TITLES[name], property: { kind: "run", name } }),
    ),
    ...properties.factors.map(
      (name): Choice => ({ value: `factor:${name}`, label: name, property: { kind: "factor", name } }),
    ),
    supplied,
  ];
  const chosen = choices.find(({ value }) => value === params.x) ?? choices[0] ?? supplied;
  const { property, label } = chosen;
  const by = params.by ?? (property.kind === "factor" ? property.name : usual);
  const query = useQuery(api.benchmark.trend.queryOptions({ ...scope, cluster, by, property }));
  const names = catalog.factors.find(({ name }) => name === by)?.values.map(({ value }) => value) ?? [];

  return (
    <div className="space-y-4">
      <div className="flex flex-wrap items-center gap-x-5 gap-y-2">
        <Select label="Against" value={chosen.value} choices={choices} onChange={(x) => setParams({ x })} />
        <Select
          label="A point for each"
          value={by}
          choices={catalog.factors.filter(({ values }) => values.length > 1).map(({ name }) => name)}
          onChange={(name) => setParams({ by: name })}
        />
        <EstimationControls withSeries={false} />
      </div>
      {property.kind === "column" && (
        <ColumnForm
          key={JSON.stringify([params.column, params.values])}
          by={by}
          names={names}
          column={params.column}
          values={params.values}
          onApply={(column) => setParams({ ...column, x: "column" })}
        />
      )}
      {(property.kind !== "column" || property.text.trim()) && (
        <Loaded query={query} height={440}>
          {(result) => (
            <div className="space-y-4">
              <TrendNotes result={result} />
              {result.points.length ? (
                <>
                  <div className="grid gap-4 lg:grid-cols-[minmax(0,1fr)_30rem]">
                    <TrendChart result={result} property={label} isOfRun={property.kind === "run"} />
                    <Correlations result={result} property={label} />
                  </div>
                  <TrendTable result={result} property={label} />
                </>
              ) : (
                <Empty title="Nothing to plot">
                  A point needs attacked runs that have both a known outcome and this value.
                </Empty>
              )}
            </div>
          )}
        </Loaded>
      )}
    </div>
  );
}

type Column = { column: string; values: string };

/** The address holds the column, and proxies commonly refuse one that passes 8 KB. */
const LONGEST = 7000;

function ColumnForm({
  by,
  names,
  onApply,
  ...applied
}: Column & { by: string; names: string[]; onApply: (column: Column) => void }) {
  const [draft, setDraft] = useState(applied);
  const isTooLong = new URLSearchParams({ draft: JSON.stringify(draft) }).toString().length > LONGEST;
  return (
    <Panel
      title="Your own column"
      caption={`A line for each ${visible(by)}: its name, then a number. Two columns pasted from a spreadsheet will do. The link to this page holds them.`}
    >
      <form
        className="grid items-start gap-3 sm:grid-cols-[minmax(0,36rem)_14rem]"
        onSubmit={(event) => {
          event.preventDefault();
          if (!isTooLong) onApply(draft);
        }}
      >
        <textarea
          aria-label="Names and values"
          rows={4}
          spellCheck={false}
          className="field h-auto py-1 font-mono"
          placeholder={names
            .slice(0, 3)
            .map((name) => `${visible(name)}, …`)
            .join("\n")}
          value={draft.values}
          onChange={(event) => setDraft({ ...draft, values: event.target.value })}
        />
        <div className="flex flex-wrap gap-2">
          <input
            aria-label="Column name"
            className="field w-full"
            placeholder="Its name, such as MMLU-Pro"
            value={draft.column}
            onChange={(event) => setDraft({ ...draft, column: event.target.value })}
          />
          <Button type="submit" tone="primary" disabled={isTooLong}>
            Plot
          </Button>
          {!draft.values && (
            <Button onClick={() => setDraft({ ...draft, values: names.map((name) => `${name}, `).join("\n") })}>
              Fill in the names
            </Button>
          )}
        </div>
        {isTooLong && (
          <Caution>This is too long for a link. Import the values as a factor of the states instead.</Caution>
        )}
      </form>
    </Panel>
  );
}

const PAGE_SIZE = 15;
const MISSING = "Runs without the value";

function TrendTable({ result: { by, points, covers }, property }: { result: TrendResult; property: string }) {
  const { href, scope } = useScope();
  const [wanted, setPage] = usePlace(["points", scope, by, property]);
  const page = clampPage(wanted, points.length, PAGE_SIZE);
  const measure = useMeasureTitles().attack;
  const link = (value: string, only?: "unknown") => href("states", { where: [{ factor: by, value }, ...covers], only });
  const sorted = points.toSorted((a, b) => b.x - a.x);
  return (
    <TablePanel
      title="Points"
      caption="A point's value and its rate come from the same runs: those that have both."
      table={() => ({
        head: [by, property, measure, MISSING],
        rows: sorted.map(({ group, x, rate, missing }) => [group, numberFigure(x, compact), rateFigure(rate), missing]),
      })}
    >
      <DataTable
        label="Values of the points"
        rows={sorted.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE)}
        rowKey={({ group }) => group}
        columns={[
          { title: visible(by), isHeader: true, cell: ({ group }) => visible(group) },
          property !== by && { title: visible(property), cell: ({ x }) => compact(x) },
          {
            title: visible(measure),
            cell: ({ group, rate }) => <RateText rate={rate} href={link(group)} unknownHref={link(group, "unknown")} />,
          },
          { title: MISSING, cell: ({ missing }) => count(missing) },
        ]}
      />
      <Pager noun="points" page={page} pageSize={PAGE_SIZE} total={points.length} onPage={setPage} />
    </TablePanel>
  );
}
