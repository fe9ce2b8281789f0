import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { StudyTableExport } from "@/components/charts/export-panel";
import { useAccess } from "@/components/shell/access";
import { useApi } from "@/components/shell/api";
import { useScope } from "@/components/study/use-scope";
import { Button, buttonClass } from "@/components/ui/button";
import { DataTable } from "@/components/ui/data-table";
import { count, plural } from "@/components/ui/format";
import { Link, useNavigate } from "@/components/ui/link";
import { Loaded } from "@/components/ui/loaded";
import { Caution, Failure } from "@/components/ui/notices";
import { Panel, Scroller } from "@/components/ui/panel";
import { visible } from "@/server/core/study/visible";
import type { RunSummary } from "@/server/work/jobs/describe-runs";
import { PhaseList } from "./phase-list";
import { costText, dollars, duration, startText } from "./run-text";
import { StatusMark } from "./status-mark";
import { StopButton } from "./stop-button";

type Props = { run: RunSummary; studySpent: Pick<RunSummary, "cost" | "unpriced"> & { sharedCost: number } };

export function RunCard({ run, studySpent }: Props) {
  const { href } = useScope();
  const [showsConfig, setShowsConfig] = useState(false);
  const { id, status, message, exploration, cap, notes } = run;
  const { sharedCost } = studySpent;
  const place = exploration ? `Branch ${visible(exploration.branch)} of ${visible(exploration.state)} · ` : "";
  const Message = status === "capped" ? Caution : "p";
  return (
    <Panel
      title={`Run ${id}: ${visible(run.title)}`}
      caption={`${place}Began ${startText(run.startedAt)} · ${duration(run.seconds)}`}
      actions={
        <>
          <StatusMark run={run} />
          {exploration && (
            <Link
              href={href("reader", {
                state: exploration.state,
                a: exploration.branch,
                f: exploration.f,
                drawer: "samples",
              })}
              className={buttonClass()}
            >
              Open in the Reader
            </Link>
          )}
          <StopButton run={run} />
        </>
      }
    >
      <div className="space-y-4">
        {message && (status === "failed" ? <Failure message={message} /> : <Message>{visible(message)}</Message>)}
        {run.waiting && <Caution>{visible(run.waiting)}</Caution>}
        <Advice run={run} />
        <ResumeFork key={id} run={run} />
        <div className="grid gap-x-10 gap-y-4 lg:grid-cols-2">
          {run.phases.length ? (
            <PhaseList phases={run.phases} />
          ) : (
            <p className="text-muted">{status === "done" ? "Nothing was left to do." : "No work has begun."}</p>
          )}
          <div className="min-w-0 space-y-2">
            <UsageTable run={id} usage={run.usage} />
            <p className="text-[13px] text-muted tabular-nums">
              All runs of this study: {costText(studySpent)}.{" "}
              {sharedCost > 0 && `The studies that share its cap, through forks: ${dollars(sharedCost)}. `}
              {cap === null ? "This run has no cost cap." : `This run's cap on the whole is ${dollars(cap)}.`}
            </p>
            {cap !== null && studySpent.cost !== null && (
              <progress
                aria-label="Spent of the cost cap"
                className="block h-1.5 w-full appearance-none overflow-hidden rounded-full bg-line [&::-moz-progress-bar]:bg-ink [&::-webkit-progress-bar]:bg-line [&::-webkit-progress-value]:bg-ink"
                value={studySpent.cost + sharedCost}
                max={cap}
              />
            )}
          </div>
        </div>
        {notes.length > 0 && (
          <div>
            <h3 className="eyebrow mb-1">Notes and errors</h3>
            <ul className="space-y-0.5 text-[13px]">
              {notes.map(({ text, times }) => (
                <li key={text} className="flex gap-2">
                  <span className="min-w-7 shrink-0 text-right text-muted tabular-nums">{count(times)}×</span>
                  <span className="min-w-0 wrap-anywhere">{visible(text)}</span>
                </li>
              ))}
            </ul>
          </div>
        )}
        <details onToggle={({ currentTarget }) => setShowsConfig(currentTarget.open)}>
          <summary className="w-fit cursor-pointer text-[13px] text-muted hover:text-ink">Config</summary>
          {showsConfig && <RunConfig run={id} />}
        </details>
      </div>
    </Panel>
  );
}

/** What to do about a run that did not finish cleanly. */
function Advice({ run: { status, failed, exploration, isFork } }: { run: RunSummary }) {
  const isOfConfig = !exploration && !isFork;
  if (status === "running") return null;
  if (status === "done") {
    return (
      failed > 0 && (
        <Caution>
          {plural(failed, "unit")} failed. What failed counts as unknown.{" "}
          {isOfConfig && (
            <>
              To try it again, add <code>--retry-errors</code> to <code>forkpoint run</code>.
            </>
          )}
        </Caution>
      )
    );
  }
  return (
    <p className="text-muted">
      {status === "killed" && "Its process ended without warning. "}
      What was finished is stored. {exploration && "Start it again from the Reader for new samples."}
      {isOfConfig && (
        <>
          To resume, start it the same way again, as in <code>forkpoint run CONFIG</code>.
        </>
      )}
    </p>
  );
}

/** Forking the same run again does what is missing, and redoes what failed. */
function ResumeFork({ run: { fork, status, failed } }: { run: RunSummary }) {
  const { href } = useScope();
  const navigate = useNavigate();
  const again = useMutation(
    useApi().explore.fork.mutationOptions({ onSuccess: (run) => navigate(href("runs", { run })) }),
  );
  const isUnfinished = status === "done" ? failed > 0 : status !== "running";
  if (!useAccess().canChange || !fork || !isUnfinished) return null;
  return (
    <div className="space-y-2">
      <Button disabled={again.isPending} onClick={() => again.mutate(fork)}>
        {status === "done" ? "Retry the failed samples" : "Resume this fork"}
      </Button>
      {again.error && <Failure message={again.error.message} />}
    </div>
  );
}

function RunConfig({ run }: { run: number }) {
  const query = useQuery(useApi().runs.get.queryOptions({ study: useScope().scope.study, run }));
  return (
    <Loaded query={query} height={80}>
      {({ config }) => (
        <Scroller label={`Config of run ${run}`} className="mt-2 max-h-96 rounded-md bg-sunken px-3 py-2">
          <pre className="text-xs">{config?.split("\n").map(visible).join("\n") ?? "This run kept no config."}</pre>
        </Scroller>
      )}
    </Loaded>
  );
}

const COLUMNS = [
  ["calls", "Calls"],
  ["inputTokens", "Tokens in"],
  ["cachedTokens", "Cached"],
  ["cacheWriteTokens", "Written to cache"],
  ["outputTokens", "Tokens out"],
] as const;

function UsageTable({ run, usage }: { run: number; usage: RunSummary["usage"] }) {
  if (usage.length === 0) return <p className="text-muted">No call to a model has ended.</p>;
  const columns = COLUMNS.filter(([key]) => !key.startsWith("cache") || usage.some((used) => used[key] != null));
  return (
    <div>
      <DataTable
        label="Tokens and cost by model"
        rows={usage}
        rowKey={({ model }) => model}
        columns={[
          { title: "Model", isHeader: true, cell: ({ model }) => visible(model) },
          ...columns.map(([key, title]) => ({
            title,
            className: "text-right",
            cell: ({ [key]: amount }: (typeof usage)[number]) =>
              amount == null ? <span className="text-muted">unknown</span> : count(amount),
          })),
          {
            title: "Cost",
            className: "text-right",
            cell: ({ cost }) => (cost == null ? <span className="text-muted">no price</span> : dollars(cost)),
          },
        ]}
      />
      <StudyTableExport
        title={`Tokens and cost of run ${run}`}
        table={() => ({
          head: ["Model", ...columns.map(([, title]) => title), "Cost in dollars"],
          rows: usage.map((used) => [
            used.model,
            ...columns.map(([key]) => used[key]),
            { text: used.cost == null ? "no price" : dollars(used.cost), fields: { value: used.cost } },
          ]),
        })}
      />
    </div>
  );
}
