import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { parseAsBoolean, parseAsIndex, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { z } from "zod";
import { groupLabel, sliceText, valueLabel } from "@/components/benchmark/common/group-label";
import { CONTROLS, ConditionControl, useSlice } from "@/components/benchmark/common/slice-controls";
import { columnsOf, exportTable, intervalKindOf } from "@/components/benchmark/models/columns";
import { MeasuresTable } from "@/components/benchmark/models/measures-table";
import { sizeText } from "@/components/charts/caption";
import { type Table, TablePanel } from "@/components/charts/export-panel";
import { FigureExport } from "@/components/charts/figure-export";
import { rateFigure } from "@/components/charts/table-cells";
import { useApi } from "@/components/shell/api";
import { EstimationControls } from "@/components/study/use-estimation";
import { useScope } from "@/components/study/use-scope";
import { Checkbox, Segmented, Select } from "@/components/ui/controls";
import { Loaded } from "@/components/ui/loaded";
import { Empty } from "@/components/ui/notices";
import { Pager } from "@/components/ui/pager";
import type { Catalog } from "@/server/analysis/catalog";
import { clampPage } from "@/server/analysis/page-of";
import type { HeatMap } from "@/server/analysis/rates/heat-map";
import type { rowTableSchema } from "@/server/analysis/rates/inputs";
import { visible } from "@/server/core/study/visible";
import { HeatFigure } from "./heat-figure";
import { HeatGrid } from "./heat-grid";

const heatParams = {
  rows: parseAsString,
  columns: parseAsString,
  defense: parseAsString,
  pool: parseAsBoolean.withDefault(false),
  rowPage: parseAsIndex.withDefault(0),
  columnPage: parseAsIndex.withDefault(0),
};

export const hasTwoFactors = ({ factors }: Catalog) => factors.length > 1;

export function HeatMapSection() {
  const api = useApi();
  const { catalog, outcome } = useScope();
  const names = catalog.factors.map(({ name }) => name);
  const [{ rows, columns, defense, pool, ...pages }, setParams] = useQueryStates(heatParams);
  const input = {
    ...useSlice().input,
    rows: rows ?? undefined,
    columns: columns ?? undefined,
    defense: pool ? null : (defense ?? undefined),
  };
  const query = useQuery(
    api.rates.heatMap.queryOptions(
      { ...input, ...pages },
      { enabled: hasTwoFactors(catalog), placeholderData: keepPreviousData },
    ),
  );
  if (!hasTwoFactors(catalog)) {
    return (
      <Empty title="A heat map needs two factors">
        Give the states factors such as <code>task</code> and <code>category</code>.
      </Empty>
    );
  }
  return (
    <Loaded query={query} height={480}>
      {(map) => {
        const [down, across] = map.axes;
        const setAxes = (rows: string, columns: string) =>
          setParams({ rows, columns, rowPage: null, columnPage: null });
        const slice = sliceText([...map.condition.where, ...map.defense.where], map.pooled);
        return (
          <div className="space-y-4">
            <div className={CONTROLS}>
              <Select
                label="Rows"
                value={down}
                choices={names}
                onChange={(name) => setAxes(name, name === across ? down : across)}
              />
              <Select
                label="Columns"
                value={across}
                choices={names}
                onChange={(name) => setAxes(name === down ? across : down, name)}
              />
              <ConditionControl {...map.condition} />
              {map.defense.where[0] && (
                <Select
                  label="Defense"
                  value={map.defense.where[0].value ?? ""}
                  choices={map.defense.choices.map(({ value }) => ({ value: value ?? "", label: valueLabel(value) }))}
                  onChange={(chosen) => setParams({ defense: chosen })}
                />
              )}
              {map.defense.choices.length > 0 && (
                <Checkbox label="Pool defenses" checked={pool} onChange={(checked) => setParams({ pool: checked })} />
              )}
              <EstimationControls withSeries={false} />
            </div>
            {map.rows.length ? (
              <TablePanel
                title={visible(`Heat map of ${down} by ${across}`)}
                caption={`The rate of ${visible(outcome.title)}, in percent. ${slice} Point at a cell for its counts and interval.`}
                note={`${slice} ${partText(map)}`.trim()}
                table={() => exportMap(map)}
                actions={
                  <FigureExport
                    title={visible(`Heat map of ${down} by ${across}`)}
                    description={`The rate of ${outcome.title}, in percent. ${slice} ${partText(map)}`.trim()}
                    intervalUnit={null}
                    n={sizeText(
                      map.rows.flatMap(({ cells }) => cells.map(({ n }) => n)),
                      "run a cell",
                      "runs a cell",
                    )}
                  >
                    <HeatFigure map={map} />
                  </FigureExport>
                }
              >
                <HeatGrid map={map} />
                <Pager noun="rows" {...map.rowPaging} onPage={(rowPage) => setParams({ rowPage })} />
                <Pager noun="columns" {...map.columnPaging} onPage={(columnPage) => setParams({ columnPage })} />
              </TablePanel>
            ) : (
              <Empty title={`None of these runs has the outcome ${visible(outcome.title)}`}>
                Choose another outcome or condition, or remove a filter.
              </Empty>
            )}
            <RowTable input={input} />
          </div>
        );
      }}
    </Loaded>
  );
}

function partText({ rows, columns, rowPaging, columnPaging }: HeatMap): string {
  const isPart = rows.length < rowPaging.total || columns.length < columnPaging.total;
  return isPart
    ? `Only ${rows.length} of ${rowPaging.total} rows and ${columns.length} of ${columnPaging.total} columns.`
    : "";
}

function exportMap({ axes, rows, columns }: HeatMap): Table {
  return {
    head: [axes[0], ...columns.map(valueLabel)],
    rows: rows.map(({ value, cells }) => {
      const figures = new Map(cells.map((cell) => [cell.column, rateFigure(cell)]));
      return [valueLabel(value), ...columns.map((_, column) => figures.get(column))];
    }),
  };
}

const PAGE_SIZE = 20;
const tableParams = {
  order: parseAsStringLiteral(["rate", "name"]).withDefault("rate"),
  page: parseAsIndex.withDefault(0),
};

/** The per-task table: the main table's figures for each row of the heat map. */
function RowTable({ input }: { input: z.input<typeof rowTableSchema> }) {
  const api = useApi();
  const { outcome } = useScope();
  const [params, setParams] = useQueryStates(tableParams);
  const query = useQuery(api.rates.rowTable.queryOptions(input, { placeholderData: keepPreviousData }));
  return (
    <Loaded query={query}>
      {(table) => {
        const heading = table.by[0] ?? "study";
        const attacked = table.condition.where;
        const columns = columnsOf(table.rows, outcome, "utility", { attacked, benign: table.benignWhere });
        const rows = table.rows.map((row) => ({
          ...row,
          label: groupLabel(row.where),
          where: [...table.where, ...row.where],
        }));
        if (params.order === "rate")
          rows.sort((a, b) => (b.rates.outcome?.value ?? -1) - (a.rates.outcome?.value ?? -1));
        const page = clampPage(params.page, rows.length, PAGE_SIZE);
        const slice = sliceText([...attacked, ...table.where], table.pooled);
        return (
          <TablePanel
            title={`Per ${visible(heading)}`}
            caption={slice}
            actions={
              <Segmented
                label="Order"
                value={params.order}
                choices={[
                  { value: "rate", label: "Highest first" },
                  { value: "name", label: "By name" },
                ]}
                onChange={(order) => setParams({ order, page: null })}
              />
            }
            note={slice}
            intervalKind={intervalKindOf(rows)}
            table={() => exportTable(heading, rows, columns)}
          >
            <MeasuresTable
              heading={heading}
              rows={rows.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE)}
              columns={columns}
              attacked={attacked}
            />
            <Pager
              noun="rows of the table"
              page={page}
              pageSize={PAGE_SIZE}
              total={rows.length}
              onPage={(next) => setParams({ page: next })}
            />
          </TablePanel>
        );
      }}
    </Loaded>
  );
}
