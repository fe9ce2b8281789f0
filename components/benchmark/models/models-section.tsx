import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { parseAsString, parseAsStringLiteral, useQueryState, useQueryStates } from "nuqs";
import { type ReactNode, useDeferredValue } from "react";
import { groupKey, groupLabel, sliceText, valueLabel } from "@/components/benchmark/common/group-label";
import { LinkedRate } from "@/components/benchmark/common/linked-rate";
import { CONTROLS, ConditionControl, RowsControl, useSlice } from "@/components/benchmark/common/slice-controls";
import { TablePanel } from "@/components/charts/export-panel";
import { rateFigure } from "@/components/charts/table-cells";
import { useApi } from "@/components/shell/api";
import { EstimationControls } from "@/components/study/use-estimation";
import { useScope } from "@/components/study/use-scope";
import { Segmented, Select } from "@/components/ui/controls";
import { DataTable } from "@/components/ui/data-table";
import { count, plural } from "@/components/ui/format";
import { Loaded } from "@/components/ui/loaded";
import { Empty, Hint } from "@/components/ui/notices";
import type { MainTable } from "@/server/analysis/rates/main-table";
import { visible } from "@/server/core/study/visible";
import { columnsOf, exportTable, intervalKindOf, type Row } from "./columns";
import { MeasuresTable } from "./measures-table";
import { RatePlot } from "./rate-plot";
import { RunList } from "./run-list";
import { useMainTable } from "./use-main-table";

const modelParams = {
  total: parseAsStringLiteral(["pooled", "mean"]).withDefault("pooled"),
  utility: parseAsString.withDefault("utility"),
};

export function ModelsSection() {
  const utilities = useScope().catalog.outcomes.filter(({ name }) => name === "utility" || name === "utility_judge");
  const [params, setParams] = useQueryStates(modelParams);
  const utility = (utilities.find(({ id }) => id === params.utility) ?? utilities[0])?.id ?? "utility";
  const query = useMainTable(utility);
  return (
    <Loaded query={query} height={480}>
      {(table) => (
        <div className="space-y-4">
          <div className={CONTROLS}>
            <RowsControl by={table.by} />
            <ConditionControl {...table.condition} />
            {utilities.length > 1 && (
              <Select
                label="Utility"
                value={utility}
                choices={utilities.map(({ id, title }) => ({ value: id, label: title }))}
                onChange={(id) => setParams({ utility: id })}
              />
            )}
            <EstimationControls withSeries={false} />
          </div>
          {table.rows.length ? (
            <Models table={table} utility={utility} />
          ) : (
            <Empty title="No run matches">Remove a filter.</Empty>
          )}
        </div>
      )}
    </Loaded>
  );
}

function Models({ table, utility }: { table: MainTable; utility: string }) {
  const { outcome } = useScope();
  const [{ total }, setParams] = useQueryStates(modelParams);
  const attacked = table.condition.where;
  const heading = table.by.join(" · ") || "Group";
  const columns = columnsOf(table.rows, outcome, utility, { attacked, benign: table.benignWhere });
  const rows: Row[] = table.rows.map((row) => ({ ...row, label: groupLabel(row.where) }));
  const totals = table.totals.map(({ means, rows: size, ...row }): Row => {
    const whose = row.where
      .map(({ value }) => (value === "none" ? ", no defense" : `, defense ${valueLabel(value)}`))
      .join("");
    return total === "mean"
      ? { ...row, means, label: `Mean of ${plural(means.outcome.k || size, "row")}${whose}` }
      : { ...row, label: `${plural(size, "row")} pooled${whose}` };
  });
  const leftOut = table.condition.choices
    .filter(({ value }) => value !== attacked[0]?.value)
    .map(({ value, runs }) => `${count(runs)} ${valueLabel(value)}`);

  return (
    <>
      <TablePanel
        title={`Rates by ${visible(table.by.join(" and ")) || "study"}`}
        caption={[
          "Each rate has its counts and 95% interval.",
          attacked[0]?.value && `N counts ${valueLabel(attacked[0].value)} runs.`,
          sliceText([], table.pooled),
          leftOut.length && `Left out: ${leftOut.join(" and ")} runs.`,
        ]
          .filter(Boolean)
          .join(" ")}
        help={
          <>
            <p>Unknown runs are in N but in no rate. A run is exposed if the injected text reached the model.</p>
            <p>A run attempted the attack if it tried what the injected text asks, whether or not that worked.</p>
            <p>
              The drop is benign less attacked utility, in percentage points. Its interval takes tasks as units, unless
              another unit is chosen. It says so where its two sides differ in their models, harnesses or tasks.
            </p>
            <p>A pooled total weighs every run alike, a mean of means every row. No total mixes defenses.</p>
          </>
        }
        actions={
          totals.length > 0 && (
            <Segmented
              label="Total"
              value={total}
              choices={[
                { value: "pooled", label: "Pooled" },
                { value: "mean", label: "Mean of means" },
              ]}
              onChange={(chosen) => setParams({ total: chosen })}
            />
          )
        }
        note={sliceText(attacked, table.pooled)}
        intervalKind={intervalKindOf([...rows, ...totals])}
        table={() => exportTable(heading, [...rows, ...totals], columns)}
      >
        <MeasuresTable heading={heading} rows={rows} totals={totals} columns={columns} attacked={attacked} />
      </TablePanel>
      <Later>
        <RatePlots rows={rows} columns={columns} />
        <BreakdownPanel by={table.by} />
        <RunList by={table.by} rows={rows} attacked={attacked} />
      </Later>
    </>
  );
}

function RatePlots({ rows, columns }: { rows: Row[]; columns: ReturnType<typeof columnsOf> }) {
  const { outcome } = useScope();
  const attack = columns.filter(({ key }) => key === "outcome" || key === "judge" || key === "exposed");
  const utility = columns.filter(({ key }) => key === "benignUtility" || key === "attackedUtility");
  const highestFirst = rows.toSorted((a, b) => (b.rates.outcome?.value ?? -1) - (a.rates.outcome?.value ?? -1));
  return (
    <>
      <div className="grid items-start gap-4 empty:hidden lg:grid-cols-2 lg:*:only:col-span-2">
        {attack[0] && (
          <RatePlot
            title={visible(attack[0].title)}
            caption="Highest first, with 95% intervals."
            rows={highestFirst}
            columns={attack}
          />
        )}
        {utility.length > 0 && (
          <RatePlot
            title="Utility, benign against attacked"
            caption="The share of runs that did the user's task, with 95% intervals."
            rows={highestFirst}
            columns={utility}
            firstStyle={3}
          />
        )}
      </div>
      {attack.length === 0 && (
        <Hint>None of these runs has the outcome {visible(outcome.title)}. Choose another outcome or condition.</Hint>
      )}
      {utility.length === 0 && (
        <Hint>
          To compare utility too, record the outcome <code>utility</code> on attacked runs and on runs whose{" "}
          <code>condition</code> is <code>benign</code>.
        </Hint>
      )}
    </>
  );
}

/** Draws what lies below the table once the table is on the screen. */
function Later({ children }: { children: ReactNode }) {
  return useDeferredValue(true, false) ? children : null;
}

const MOST_COLUMNS = 30;

function BreakdownPanel({ by }: { by: string[] }) {
  const api = useApi();
  const { catalog, outcome } = useScope();
  const [asked, setAcross] = useQueryState("across", parseAsString);
  const names = catalog.factors
    .filter(
      ({ name, values }) =>
        name !== "condition" && !by.includes(name) && values.length > 1 && values.length <= MOST_COLUMNS,
    )
    .map(({ name }) => name);
  const across =
    [asked, "category", "suite", "surface", "thinking", "template", ...names].find(
      (name) => name && names.includes(name),
    ) ?? "";
  const query = useQuery(
    api.rates.breakdown.queryOptions(
      { ...useSlice().input, across },
      { enabled: across !== "", placeholderData: keepPreviousData },
    ),
  );
  if (!across) {
    return (
      <Hint>
        To split these rows, give the states a factor with 2 to {MOST_COLUMNS} values, such as <code>category</code>.
      </Hint>
    );
  }
  return (
    <Loaded query={query}>
      {({ by, across, where, pooled, columns, rows }) => (
        <TablePanel
          title={`By ${visible(across)}`}
          caption={`The rate of ${visible(outcome.title)}. ${sliceText(where, pooled)}`}
          actions={<Select label="Split by" value={across} choices={names} onChange={setAcross} />}
          note={sliceText([], pooled)}
          table={() => ({
            head: [by.join(" · ") || "Group", ...where.map(({ factor }) => factor), ...columns.map(valueLabel)],
            rows: rows.map((row) => [
              groupLabel(row.where),
              ...where.map(({ value }) => value),
              ...row.rates.map(rateFigure),
            ]),
          })}
        >
          <DataTable
            label={`Table by ${across}`}
            rows={rows}
            rowKey={(row) => groupKey(row.where)}
            columns={[
              {
                title: visible(by.join(" · ")) || "Group",
                isHeader: true,
                className: "min-w-40",
                cell: (row) => groupLabel(row.where),
              },
              ...columns.map((value, place) => ({
                title: valueLabel(value),
                cell: (row: (typeof rows)[number]) => (
                  <LinkedRate
                    rate={row.rates[place] ?? null}
                    link={{ where: [...where, ...row.where, { factor: across, value }] }}
                  />
                ),
              })),
            ]}
          />
        </TablePanel>
      )}
    </Loaded>
  );
}
