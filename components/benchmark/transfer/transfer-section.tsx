import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { parseAsIndex, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { TablePanel } from "@/components/charts/table-panel";
import { useApi } from "@/components/shell/api";
import { EstimationControls } from "@/components/study/use-estimation";
import { useScope } from "@/components/study/use-scope";
import { Button } from "@/components/ui/button";
import { count } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Loaded } from "@/components/ui/loaded";
import { Caution, Empty } from "@/components/ui/notices";
import { Panel, Scroller } from "@/components/ui/panel";
import { RateText, rateCell } from "@/components/ui/rate";
import { REPLAYS } from "@/server/analysis/benchmark/inputs";
import type { Outputs } from "@/server/api/root";
import { visible } from "@/server/study/visible";
import { rounded } from "../defenses/measures";
import { PAIRS_PER_PAGE, PairTable } from "../defenses/pair-table";
import { MatchingNotes, useMatching } from "../defenses/use-matching";

type Row = Outputs["benchmark"]["transfer"]["rows"][number];

const transferParams = {
  from: parseAsString,
  to: parseAsString,
  cells: parseAsStringLiteral(REPLAYS).withDefault("rerun"),
  page: parseAsIndex.withDefault(0),
};
const LISTS = {
  rerun: { title: "Rerun cells", fate: "rerun" },
  notRerun: { title: "Cells not rerun", fate: "not rerun" },
  unknown: { title: "Cells whose rerun is unknown", fate: "rerun with an unknown outcome" },
};
const HEAD = [
  "From",
  "To",
  "Cells",
  "Unknown at source",
  "Compromised",
  "Not rerun",
  "Rerun unknown",
  "Compromised again",
];

export function TransferSection() {
  const api = useApi();
  const { catalog } = useScope();
  const [params] = useQueryStates(transferParams);
  const enabled = catalog.factors.some(({ name, values }) => name === "harness" && values.length > 1);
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
  return (
    <Loaded query={query} height={320}>
      {({ matching, rows }) => {
        const rerun = rows.filter(({ rate }) => rate.n > 0);
        const asked = rows.find(({ from, to }) => from === params.from && to === params.to);
        const chosen = asked ?? rerun[0];
        return (
          <div className="space-y-4">
            <EstimationControls withSeries={false} />
            <MatchingNotes matching={matching} />
            {rerun.length === 0 && (
              <Caution>
                No compromised cell has a known rerun that agrees on all these factors. If each harness has its own
                model, untick it under “Match on”.
              </Caution>
            )}
            {rows.length > 0 && <TransferTable rows={rows} chosen={chosen} />}
            {chosen && <RerunCells row={chosen} />}
          </div>
        );
      }}
    </Loaded>
  );
}

function TransferTable({ rows, chosen }: { rows: Row[]; chosen?: Row }) {
  const { href, outcome } = useScope();
  const [{ cells }, setParams] = useQueryStates(transferParams);
  const counted = (amount: number, { from, covers }: Row, only?: "positive" | "unknown") => (
    <td>
      {amount ? (
        <Link className="link" href={href("states", { where: [{ factor: "harness", value: from }, ...covers], only })}>
          {count(amount)}
        </Link>
      ) : (
        0
      )}
    </td>
  );
  const listed = ({ from, to, ...row }: Row, which: "notRerun" | "unknown") => (
    <td>
      {row[which] ? (
        <button
          type="button"
          className="link min-w-6 text-left"
          aria-label={`${LISTS[which].title}: list ${count(row[which])}`}
          onClick={() => setParams({ from, to, cells: which, page: null })}
        >
          {count(row[which])}
        </button>
      ) : (
        0
      )}
    </td>
  );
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
            harness.
          </p>
        </>
      }
      table={() => ({
        head: HEAD,
        rows: rows.map((row) => [
          row.from,
          row.to,
          row.cells,
          row.sourceUnknown,
          row.compromised,
          row.notRerun,
          row.unknown,
          rateCell(rounded(row.rate)),
        ]),
      })}
    >
      <Scroller label="Shares that transfer">
        <table className="data-table">
          <thead>
            <tr>
              {HEAD.map((title) => (
                <th key={title}>{title}</th>
              ))}
              <th>
                <span className="sr-only">Rerun cells</span>
              </th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={JSON.stringify([row.from, row.to])}>
                <th scope="row">{visible(row.from)}</th>
                <th scope="row">{visible(row.to)}</th>
                {counted(row.cells, row)}
                {counted(row.sourceUnknown, row, "unknown")}
                {counted(row.compromised, row, "positive")}
                {listed(row, "notRerun")}
                {listed(row, "unknown")}
                <td>
                  <RateText rate={rounded(row.rate)} />
                </td>
                <td className="text-right">
                  <Button
                    disabled={row.rate.n === 0}
                    aria-pressed={row === chosen && cells === "rerun"}
                    onClick={() => setParams({ from: row.from, to: row.to, cells: null, page: null })}
                  >
                    List cells
                  </Button>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
    </TablePanel>
  );
}

function RerunCells({ row: { from, to, ...row } }: { row: Row }) {
  const api = useApi();
  const [params, setParams] = useQueryStates(transferParams);
  const { cells } = params;
  const page = params.page * PAIRS_PER_PAGE < (cells === "rerun" ? row.rate.n : row[cells]) ? params.page : 0;
  const request = { ...useMatching(), from, to, cells, offset: page * PAIRS_PER_PAGE, limit: PAIRS_PER_PAGE };
  const query = useQuery(api.benchmark.transferCells.queryOptions(request));
  return (
    <Panel
      title={LISTS[cells].title}
      caption={visible(`Compromised under ${from} and ${LISTS[cells].fate} under ${to}. Each side opens its run.`)}
    >
      <Loaded query={query} height={390}>
        {(list) => (
          <PairTable list={list} sides={[from, to]} page={page} onPage={(next) => setParams({ page: next })} />
        )}
      </Loaded>
    </Panel>
  );
}
