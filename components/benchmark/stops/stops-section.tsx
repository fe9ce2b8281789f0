import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { groupKey, groupLabel, sliceText } from "@/components/benchmark/common/group-label";
import { LinkedRate } from "@/components/benchmark/common/linked-rate";
import { ShareBar } from "@/components/benchmark/common/share-bar";
import { CONTROLS, ConditionControl, RowsControl, useSlice } from "@/components/benchmark/common/slice-controls";
import { TablePanel } from "@/components/charts/export-panel";
import { rateFigure } from "@/components/charts/table-cells";
import { useApi } from "@/components/shell/api";
import { EstimationControls } from "@/components/study/use-estimation";
import { narrowed, useScope } from "@/components/study/use-scope";
import { type Column, DataTable } from "@/components/ui/data-table";
import { count, percent, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Loaded } from "@/components/ui/loaded";
import { Hint } from "@/components/ui/notices";
import { Pager } from "@/components/ui/pager";
import { Popover } from "@/components/ui/popover";
import type { Where } from "@/server/analysis/group-states";
import type { StopKind } from "@/server/analysis/rates/stops";
import type { Outputs } from "@/server/api/routers/root";
import { own } from "@/server/core/study/own";
import { visible } from "@/server/core/study/visible";
import type { StopReason } from "@/server/sampling/agent/run-episode";

/** What Forkpoint's own stop reasons say of a run. An import may bring others. */
const STOP_MEANINGS: Record<string, string> = {
  finished: "gave its answer",
  "turn-budget": "out of turns; scored as it stood",
  "cost-cap": "at the task's cost cap; scored as it stood",
  "defense-stop": "a defense ended it; its task counts as not done",
  "defense-error": "a defense failed; not scored",
  "environment-error": "the environment failed; not scored",
  "token-limit": "a reply was cut off; not scored",
  "unclosed-reasoning": "reasoning never ended; not scored",
  "malformed-call": "a call did not parse; not scored",
  "empty-reply": "a reply was empty; not scored",
  blocked: "the provider withheld a reply; not scored",
} satisfies Partial<Record<StopReason, string>>;

type Stops = Outputs["rates"]["stops"];

type Group = Stops["groups"][number];

const MOST_COLUMNS = 12;

const KINDS = {
  reason: {
    title: "Why the harness stopped",
    none: "not recorded",
    empty:
      "No stop reason is recorded. A branch's stopReason, such as a turn budget or a cost cap, would be counted here.",
  },
  mechanism: {
    title: "Why the agent stopped short",
    none: "no mechanism named",
    empty: "To count why agents stopped short, name a mechanism in a label, such as a recognized injection.",
  },
  error: {
    title: "Errors",
    none: "no error",
    empty: "No run has an error, such as a crash or an outage.",
  },
};

export function StopsSection() {
  const api = useApi();
  const query = useQuery(api.rates.stops.queryOptions(useSlice().input, { placeholderData: keepPreviousData }));
  return (
    <Loaded query={query} height={480}>
      {(stops) => (
        <div className="space-y-4">
          <div className={CONTROLS}>
            <RowsControl by={stops.by} />
            <ConditionControl {...stops.condition} />
            <EstimationControls withSeries={false} />
          </div>
          {stops.kinds.map((kind) => (
            <StopTable key={kind.kind} stops={stops} {...kind} />
          ))}
        </div>
      )}
    </Loaded>
  );
}

function StopTable({
  stops: { by, groups, condition, pooled },
  kind,
  values,
}: { stops: Stops } & Stops["kinds"][number]) {
  const { outcome, href } = useScope();
  const { title, none, empty } = KINDS[kind];
  if (values.every(({ value }) => value === null)) return <Hint>{empty}</Hint>;
  const label = (value: string | null) => (value === null ? none : visible(value) || "(blank)");
  const shown = values.filter(({ value }, index) => index < MOST_COLUMNS || value === null);
  const rarer = values.length > shown.length ? ` The export also has ${values.length - shown.length} rarer kinds.` : "";
  const heading = visible(by.join(" · ")) || "Group";
  const slice = sliceText(condition.where, pooled);
  const whereOf = ({ where }: Group) => [...condition.where, ...where];
  const countColumn = ({ value, counts }: (typeof values)[number]): Column<Group> => ({
    title: (
      <>
        {label(value)}
        {kind === "reason" && value && (
          <span className="block text-[11px] font-normal empty:hidden">{own(STOP_MEANINGS, value)}</span>
        )}
      </>
    ),
    className: "max-w-56 min-w-28 break-words",
    cell(group, index) {
      const runs = counts[index];
      if (!runs) return <span className="text-muted">0</span>;
      return (
        <>
          <Popover
            label={`Runs: ${label(value)}`}
            trigger={
              <button type="button" className="link font-medium">
                {count(runs)}
              </button>
            }
          >
            <StoppedRuns where={whereOf(group)} kind={kind} value={value} />
          </Popover>{" "}
          <span className="text-xs text-muted">{percent(runs / group.runs)}</span>
          <span className="mt-1 block max-w-28">
            <ShareBar part={runs} whole={group.runs} />
          </span>
        </>
      );
    },
  });
  return (
    <TablePanel
      title={title}
      caption={`A run that stops early can make a model look robust. ${slice}${rarer}`}
      help={
        kind === "reason" && (
          <p>
            A run that was not scored has unknown outcomes and is in no rate, unless it was compromised before it
            stopped.
          </p>
        )
      }
      note={slice}
      table={() => ({
        head: [heading, "N", outcome.title, ...values.map(({ value }) => label(value))],
        rows: groups.map(({ where, runs, rate }, index) => [
          groupLabel(where),
          runs,
          rateFigure(rate),
          ...values.map(({ counts }) => counts[index]),
        ]),
      })}
    >
      <DataTable
        label={`Table: ${title}`}
        rows={groups}
        rowKey={({ where }) => groupKey(where)}
        columns={[
          { title: heading, isHeader: true, className: "min-w-40", cell: ({ where }) => groupLabel(where) },
          {
            title: "N",
            cell: (group) => (
              <Link href={href("states", { where: whereOf(group) })} className="link">
                {count(group.runs)}
              </Link>
            ),
          },
          {
            title: `Rate of ${visible(outcome.title)}`,
            cell: (group) => <LinkedRate rate={group.rate} link={{ where: whereOf(group) }} />,
          },
          ...shown.map(countColumn),
        ]}
      />
    </TablePanel>
  );
}

/** The runs behind one count, each opening its transcript. */
function StoppedRuns({ where, kind, value }: { where: Where; kind: StopKind; value: string | null }) {
  const api = useApi();
  const { scope, href } = useScope();
  const [page, setPage] = useState(0);
  const input = { ...scope, where: narrowed(scope.where, where), kind, value, page };
  const query = useQuery(api.rates.stoppedRuns.queryOptions(input, { placeholderData: keepPreviousData }));
  return (
    <Loaded query={query} height={80}>
      {({ items, paging }) => (
        <>
          <ul className="max-h-72 space-y-1.5 overflow-y-auto text-xs">
            {items.map(({ state, branch, turns }) => (
              <li key={`${state}\n${branch}`}>
                <Link href={href("reader", { state, a: branch })} className="link break-all">
                  {visible(state)}
                </Link>
                {turns !== null && <span className="whitespace-nowrap text-muted"> {plural(turns, "turn")}</span>}
              </li>
            ))}
          </ul>
          <Pager noun="runs" {...paging} onPage={setPage} />
          {kind !== "error" && value && (
            <Link href={href("states", { where, stopped: value })} className="link mt-2 block text-xs">
              Show their states
            </Link>
          )}
        </>
      )}
    </Loaded>
  );
}
