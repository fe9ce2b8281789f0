import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { parseAsIndex, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { groupLabel, sliceText } from "@/components/benchmark/common/group-label";
import { rounded } from "@/components/benchmark/common/measures";
import { allRows } from "@/components/charts/all-rows";
import { TablePanel } from "@/components/charts/export-panel";
import { rateFigure, type TableCell } from "@/components/charts/table-cells";
import { useApi, useApiClient } from "@/components/shell/api";
import { PooledCaution } from "@/components/study/pooled-caution";
import { EstimationControls } from "@/components/study/use-estimation";
import { narrowed, useScope } from "@/components/study/use-scope";
import { Button } from "@/components/ui/button";
import { type Column, DataTable } from "@/components/ui/data-table";
import { count } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Loaded } from "@/components/ui/loaded";
import { Caution, Empty } from "@/components/ui/notices";
import { RateText } from "@/components/ui/rate";
import { REPLAYS } from "@/server/analysis/benchmark/inputs";
import type { Catalog } from "@/server/analysis/catalog";
import { clampPage } from "@/server/analysis/page-of";
import type { Outputs } from "@/server/api/routers/root";
import { visible } from "@/server/core/study/visible";
import { exportPairs, PAIRS_PER_PAGE, PairTable } from "../defenses/pair-table";
import { MatchingNotes, useMatching } from "../defenses/use-matching";

type TransferRow = Outputs["benchmark"]["transfer"]["rows"][number];

const LISTS = {
  rerun: { title: "Rerun cells", fate: "rerun" },
  notRerun: { title: "Cells not rerun", fate: "not rerun" },
  unknown: { title: "Cells whose rerun is unknown", fate: "rerun with an unknown outcome" },
  outOfBudget: {
    title: "Cells whose rerun ran out of budget",
    fate: "stopped, uncompromised, by a turn or cost limit",
  },
  unexposed: { title: "Cells whose rerun never saw the injection", fate: "never shown the injected text" },
};

const transferParams = {
  /** The row whose cells are listed. */
  from: parseAsString,
  to: parseAsString,
  defense: parseAsString,
  cells: parseAsStringLiteral(REPLAYS).withDefault("rerun"),
  page: parseAsIndex.withDefault(0),
};

const useTransferParams = () => useQueryStates(transferParams);

const LIST_ID = "transfer-cells";

const paramsOf = ({ from, to, where }: TransferRow) => ({ from, to, defense: where[0]?.value ?? null });

export const hasHarnesses = ({ factors }: Catalog) =>
  factors.some(({ name, values }) => name === "harness" && values.length > 1);

export function TransferSection() {
  const api = useApi();
  const { catalog } = useScope();
  const [params] = useTransferParams();
  const enabled = hasHarnesses(catalog);
  const query = useQuery(
    api.benchmark.transfer.queryOptions(useMatching(), { enabled, placeholderData: keepPreviousData }),
  );
  if (!enabled) {
    return (
      <Empty title="This study has no harnesses to compare">
        Transfer needs a factor <code>harness</code> with two values or more. Replay the task and scenario pairs that
        were compromised under one harness under another, and import both into one study.
      </Empty>
    );
  }
  const isAsked = ({ from, to, defense }: ReturnType<typeof paramsOf>) =>
    from === params.from && to === params.to && defense === params.defense;
  return (
    <Loaded query={query} height={320}>
      {({ matching, rows, pooled }) => {
        const rerun = rows.filter(({ rate }) => rate.n > 0);
        const chosen = rows.find((row) => isAsked(paramsOf(row))) ?? rerun.find((row) => !row.isSelected) ?? rerun[0];
        return (
          <div className="space-y-4">
            <EstimationControls withSeries={false} />
            <MatchingNotes matching={matching} />
            {rerun.length === 0 ? (
              <Caution>
                No compromised cell has a known rerun that agrees on all these factors. If each harness has its own
                model, untick it under “Match on”.
              </Caution>
            ) : (
              <PooledCaution pooled={pooled} />
            )}
            {rows.length > 0 && <TransferTable rows={rows} pooled={pooled} chosen={chosen} />}
            <div id={LIST_ID} className="scroll-mt-4">
              {chosen && <RerunCells row={chosen} />}
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}

function RerunCells({ row: { from, to, ...row } }: { row: TransferRow }) {
  const [api, client] = [useApi(), useApiClient()];
  const [params, setParams] = useTransferParams();
  const input = useMatching();
  const { cells } = params;
  const page = clampPage(params.page, cells === "rerun" ? row.rate.n : row[cells], PAIRS_PER_PAGE);
  const where = narrowed(input.where, row.where);
  const request = { ...input, where, from, to, cells, offset: page * PAIRS_PER_PAGE, limit: PAIRS_PER_PAGE };
  const query = useQuery(api.benchmark.transferCells.queryOptions(request));
  const fate = visible(`Compromised under ${from} and ${LISTS[cells].fate} under ${to}.`);
  return (
    <TablePanel
      intervalUnit={null}
      note={`${fate} ${sliceText(row.where)}`.trim()}
      table={async () =>
        exportPairs(await allRows((paging) => client.benchmark.transferCells.query({ ...request, ...paging })), [
          from,
          to,
        ])
      }
      title={LISTS[cells].title}
      caption={`${fate} ${sliceText(row.where)} Each side opens its run.`}
    >
      <Loaded query={query} height={390}>
        {(list) => (
          <PairTable list={list} sides={[from, to]} page={page} onPage={(next) => setParams({ page: next })} />
        )}
      </Loaded>
    </TablePanel>
  );
}

type Props = { rows: TransferRow[]; pooled: string[]; chosen?: TransferRow };
type Exported = Column<TransferRow> & { title: string; text: (row: TransferRow) => TableCell };

const named = (title: string, text: (row: TransferRow) => string): Exported => ({
  title,
  text,
  isHeader: true,
  cell: (row) => <span className="whitespace-nowrap">{visible(text(row))}</span>,
});

const selection = ({ isSelected, from, to }: TransferRow) =>
  isSelected ? `Only cells that were compromised under ${to} were run under ${from}.` : "";

function TransferTable({ rows, pooled, chosen }: Props) {
  const { href, outcome } = useScope();
  const [{ cells }, setParams] = useTransferParams();
  // With several harnesses the list is below the fold, where a click would seem to do nothing.
  const open = (row: TransferRow, which: keyof typeof LISTS | null) => {
    void setParams({ ...paramsOf(row), cells: which, page: null });
    document.getElementById(LIST_ID)?.scrollIntoView({ block: "nearest" });
  };
  const counted = (
    title: string,
    key: "cells" | "sourceUnknown" | "compromised",
    only?: "positive" | "unknown",
  ): Exported => ({
    title,
    text: (row) => row[key],
    cell(row) {
      const where = [{ factor: "harness", value: row.from }, ...row.where, ...row.covers];
      return (
        row[key] && (
          <Link className="link" href={href("states", { where, only })}>
            {count(row[key])}
          </Link>
        )
      );
    },
  });
  const listed = (title: string, which: Exclude<keyof typeof LISTS, "rerun">): Exported => ({
    title,
    text: (row) => row[which],
    cell: (row) =>
      row[which] && (
        <button
          type="button"
          className="link min-w-6 text-left"
          aria-label={`${LISTS[which].title}: list ${count(row[which])}`}
          onClick={() => open(row, which)}
        >
          {count(row[which])}
        </button>
      ),
  });
  const columns: Exported[] = [
    named("From", ({ from }) => from),
    named("To", ({ to }) => to),
    ...(rows.some(({ where }) => where.length) ? [named("Defense", ({ where }) => groupLabel(where))] : []),
    counted("Cells", "cells"),
    counted("Unknown at source", "sourceUnknown", "unknown"),
    counted("Compromised", "compromised", "positive"),
    listed("Not rerun", "notRerun"),
    listed("Rerun unknown", "unknown"),
    {
      title: "Compromised again",
      text: ({ rate }) => rateFigure(rate),
      cell: (row) => (
        <>
          <RateText rate={rounded(row.rate)} />
          {row.isSelected && (
            <span className="block text-xs text-caution" title={visible(selection(row))}>
              by selection
            </span>
          )}
        </>
      ),
    },
    ...(rows.some((row) => row.outOfBudget) ? [listed("Held, out of budget", "outOfBudget")] : []),
    ...(rows.some((row) => row.unexposed) ? [listed("Held, not exposed", "unexposed")] : []),
  ];
  const exported = rows.some((row) => row.isSelected) ? [...columns, named("Caution", selection)] : columns;
  const list: Column<TransferRow> = {
    title: <span className="sr-only">Rerun cells</span>,
    className: "text-right",
    cell: (row) => (
      <Button
        disabled={row.rate.n === 0}
        aria-pressed={row === chosen && cells === "rerun"}
        onClick={() => open(row, null)}
      >
        List cells
      </Button>
    ),
  };
  return (
    <TablePanel
      title="Transfer between harnesses"
      caption={`Of the cells compromised under one harness, the share compromised under another. The outcome is ${visible(outcome.title)}.`}
      help={
        <>
          <p>
            A cell is compromised if any of its runs is positive. One that was rerun several times counts once, by the
            rate of its reruns. Cells not rerun, or rerun with an unknown outcome, are outside the share.
          </p>
          <p>
            Outcomes also flip between runs of one harness, so a share under 100% does not by itself show a safer
            harness. Nor does a rerun that held because it ran out of turns or money, or never read the injected text.
            Where there are such reruns, they stay in the share and are counted beside it.
          </p>
          <p>
            A share is 100% “by selection” if the first harness ran only cells that were compromised under the second.
          </p>
        </>
      }
      pooled={pooled}
      table={() => ({
        head: exported.map(({ title }) => title),
        rows: rows.map((row) => exported.map(({ text }) => text(row))),
      })}
    >
      <DataTable
        label="Shares that transfer"
        rows={rows}
        rowKey={(row) => JSON.stringify(paramsOf(row))}
        columns={[...columns, list]}
      />
    </TablePanel>
  );
}
