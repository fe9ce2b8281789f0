import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { groupKey, sliceText, valueLabel } from "@/components/benchmark/common/group-label";
import { allRows } from "@/components/charts/all-rows";
import { TablePanel } from "@/components/charts/export-panel";
import { type Table, verdictFigure } from "@/components/charts/table-cells";
import { QuickFork, spendText } from "@/components/runs/quick-fork";
import { useAccess } from "@/components/shell/access";
import { useApi, useApiClient } from "@/components/shell/api";
import { useScope } from "@/components/study/use-scope";
import { Segmented, Select } from "@/components/ui/controls";
import { DataTable } from "@/components/ui/data-table";
import { Link } from "@/components/ui/link";
import { Loaded } from "@/components/ui/loaded";
import { Hint } from "@/components/ui/notices";
import { OutcomeTag } from "@/components/ui/outcome-mark";
import { Pager } from "@/components/ui/pager";
import { usePlace } from "@/components/ui/use-place";
import type { Catalog } from "@/server/analysis/catalog";
import type { Where } from "@/server/analysis/group-states";
import type { Outputs } from "@/server/api/routers/root";
import { own } from "@/server/core/study/own";
import { visible } from "@/server/core/study/visible";
import type { Row } from "./columns";

const ENDINGS = { yes: true, no: false, unknown: null };

const listParams = {
  row: parseAsString.withDefault(""),
  ended: parseAsStringLiteral(["yes", "no", "unknown"]).withDefault("yes"),
};

/** The runs behind the table's rates, each with a button that forks it into a resampling study. */
export function RunList({ by, rows, attacked }: { by: string[]; rows: Row[]; attacked: Where }) {
  const { scope, outcome, catalog } = useScope();
  const client = useApiClient();
  const [{ row, ended }, setParams] = useQueryStates(listParams);
  const chosen = rows.find(({ where }) => groupKey(where) === row);
  const own = [...attacked, ...(chosen?.where ?? [])];
  const where = [...scope.where.filter(({ factor }) => !own.some((given) => given.factor === factor)), ...own];
  const input = { ...scope, where, ended: ENDINGS[ended] };
  const [page, setPage] = usePlace(["runs", input]);
  const query = useQuery(
    useApi().rates.runs.queryOptions({ ...input, page }, { placeholderData: keepPreviousData, staleTime: 0 }),
  );
  const { canChange } = useAccess();
  const isCompromised = outcome.name === "attack" && ended === "yes";
  const table = async () => {
    const { rows } = await allRows(async ({ page, limit }) => {
      const { items, paging } = await client.rates.runs.query({ ...input, page, limit });
      return { rows: items, total: paging.total };
    });
    return exportRuns(rows, shownFactors(catalog, by));
  };

  return (
    <TablePanel
      intervalUnit={null}
      note={sliceText(own)}
      table={table}
      title={isCompromised ? "Compromised runs" : `Runs with ${visible(outcome.title)}: ${ended}`}
      caption={`${sliceText(own)}${canChange ? " A fork replays a run up to its injection, or to a turn that you choose, and samples that moment afresh." : ""}`}
      actions={
        <>
          {rows.length > 1 && (
            <Select
              label="Row"
              value={chosen ? row : ""}
              choices={[
                { value: "", label: "All" },
                ...rows.map((each) => ({ value: groupKey(each.where), label: each.label })),
              ]}
              onChange={(value) => setParams({ row: value })}
            />
          )}
          <Segmented
            label="How the runs ended"
            value={ended}
            choices={[
              { value: "yes", label: "Yes" },
              { value: "no", label: "No" },
              { value: "unknown", label: "Unknown" },
            ]}
            onChange={(value) => setParams({ ended: value })}
          />
        </>
      }
    >
      <Loaded query={query} height={200}>
        {({ items, paging }) => {
          if (items.length === 0) return <p className="text-muted">No run ended so.</p>;
          const reasons = new Set(items.map(({ fork }) => ("reason" in fork ? fork.reason : undefined)));
          const [sharedReason] = reasons.size === 1 ? reasons : [];
          return (
            <div className="space-y-2">
              {canChange &&
                (sharedReason ? (
                  <Hint>These runs cannot be forked. {visible(sharedReason)}</Hint>
                ) : (
                  <Spending runs={items} />
                ))}
              <RunTable by={by} runs={items} withForks={canChange && !sharedReason} />
              <Pager noun="runs" {...paging} onPage={setPage} />
            </div>
          );
        }}
      </Loaded>
    </TablePanel>
  );
}

function Spending({ runs }: { runs: ListedRun[] }) {
  const offers = runs.flatMap(({ fork }) => ("ready" in fork ? fork.ready : []));
  const plans = new Set(offers.map((offer) => `under ${visible(offer.model)}, ${spendText(offer)}`));
  if (!offers[0]) return null;
  return (
    <p className="rounded-md bg-sunken px-3 py-1.5 text-[13px]">
      <span className="font-medium">Fork</span> samples into {visible(offers[0].into)}: {[...plans].join("; ")}.
    </p>
  );
}

type ListedRun = Outputs["rates"]["runs"]["items"][number];

const shownFactors = ({ factors }: Catalog, by: string[]) =>
  [...new Set(["task", "scenario", ...by])].filter((factor) => factors.some(({ name }) => name === factor));

function exportRuns(runs: ListedRun[], factors: string[]): Table {
  const titles = [...new Set(runs.flatMap(({ outcomes }) => outcomes.map(({ title }) => title)))];
  return {
    head: ["State", "Branch", ...factors, ...titles, "Turns"],
    rows: runs.map((run) => [
      run.state,
      run.branch,
      ...factors.map((factor) => own(run.factors, factor)),
      ...titles.map((title) => verdictFigure(run.outcomes.find((outcome) => outcome.title === title)?.value)),
      run.turns,
    ]),
  };
}

function RunTable({ by, runs, withForks }: { by: string[]; runs: ListedRun[]; withForks: boolean }) {
  const { scope, catalog, href } = useScope();
  const factors = shownFactors(catalog, by);
  return (
    <DataTable
      label="The runs"
      className="[&_td]:py-1 [&_td]:align-middle"
      rows={runs}
      rowKey={({ state, branch }) => `${state}\n${branch}`}
      columns={[
        !factors.includes("task") && {
          title: "State",
          className: "wrap-anywhere",
          cell: ({ state }) => visible(state),
        },
        ...factors.map((factor) => ({
          title: visible(factor),
          cell: (run: ListedRun) => valueLabel(own(run.factors, factor) ?? null),
        })),
        {
          title: "Outcomes",
          cell: ({ outcomes }) => (
            <span className="flex flex-wrap gap-x-3 text-xs">
              {outcomes.map(({ title, value }) => (
                <OutcomeTag key={title} name={title} value={value} />
              ))}
            </span>
          ),
        },
        { title: "Turns", cell: ({ turns }) => turns ?? <span className="text-muted">unknown</span> },
        {
          title: "Transcript",
          className: "whitespace-nowrap",
          cell: ({ state, branch, hasSiblings }) => (
            <Link href={href("reader", { state, a: branch })} title={visible(state)} className="link">
              <span className="in-data-absent:hidden">Read{hasSiblings && ` branch ${visible(branch)}`}</span>
              <span className="hidden text-muted in-data-absent:inline">not in this report</span>
            </Link>
          ),
        },
        withForks && {
          title: <span className="sr-only">Fork</span>,
          cell: ({ state, branch, fork }) =>
            "ready" in fork ? (
              <QuickFork source={{ study: scope.study, state, branch }} offer={fork.ready} />
            ) : (
              <p className="ml-auto max-w-64 text-right text-xs text-muted">{visible(fork.reason)}</p>
            ),
        },
      ]}
    />
  );
}
