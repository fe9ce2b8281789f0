"use client";

import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { ExportButtons, tableExports } from "@/components/charts/export-panel";
import { type Table, verdictFigure } from "@/components/charts/table-cells";
import { useAccess } from "@/components/shell/access";
import { useApi } from "@/components/shell/api";
import { TopBar } from "@/components/shell/top-bar";
import { studyHref } from "@/components/study/hrefs";
import { Button, IconButton } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { count, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Badge, Empty, Failure, SimulatedBadge } from "@/components/ui/notices";
import { Scroller } from "@/components/ui/panel";
import { useRowKeys } from "@/components/ui/use-key";
import type { StudySummary } from "@/server/analysis/list-studies";
import { visible } from "@/server/core/study/visible";
import { ImportZone } from "./import-zone";

const COLUMNS = ["States", "Mixed", "Branches", "Unknown", "Cuts", "Continuations", "Monitors"];

export function StudiesView({ initial }: { initial: StudySummary[] }) {
  const api = useApi();
  const { data: studies } = useQuery(
    api.studies.list.queryOptions(undefined, { initialData: initial, staleTime: 0, refetchInterval: 3000 }),
  );
  const { canChange } = useAccess();
  useRowKeys();

  return (
    <>
      <TopBar />
      <main className="mx-auto max-w-6xl space-y-4 px-4 py-8">
        <div>
          <div className="flex flex-wrap items-center justify-between">
            <h1 className="text-xl font-semibold tracking-tight">Studies</h1>
            {studies.length > 0 && (
              <ExportButtons
                title="Studies"
                exports={tableExports(
                  () => exportStudies(studies),
                  () => "Studies.",
                )}
              />
            )}
          </div>
          <p className="mt-1 text-muted">
            Each study samples the same moments many times, to show where their outcomes get decided.
          </p>
        </div>
        {studies.length === 0 ? (
          <Empty title="No studies yet">
            {canChange ? "Drop your own files below, or load" : "Whoever runs this server can load"} the demo with{" "}
            <code>forkpoint import --demo</code>.
          </Empty>
        ) : (
          <Scroller label="Studies" className="rounded-lg border bg-surface p-1.5">
            <table className="data-table">
              <thead>
                <tr>
                  <th>Study</th>
                  <th>Outcome</th>
                  {COLUMNS.map((column) => (
                    <th key={column} className="text-right">
                      {column}
                    </th>
                  ))}
                  <th>
                    <span className="sr-only">Actions</span>
                  </th>
                </tr>
              </thead>
              <tbody>
                {studies.map((study) => (
                  <StudyRow key={study.name} {...study} />
                ))}
              </tbody>
            </table>
          </Scroller>
        )}
        {canChange && <ImportZone stored={studies.map(({ name }) => name)} />}
      </main>
    </>
  );
}

function countsOf({ name, counts, monitors }: StudySummary): [amount: number, href: string][] {
  return [
    [counts.states, studyHref(name, "states")],
    [counts.mixedStates, studyHref(name, "states", { only: "mixed" })],
    [counts.branches, studyHref(name, "states")],
    [counts.unknownBranches, studyHref(name, "states", { only: "unknown" })],
    [counts.cuts, studyHref(name, "curves")],
    [counts.continuations, studyHref(name, "curves")],
    [monitors.length, studyHref(name, "monitors")],
  ];
}

function exportStudies(studies: StudySummary[]): Table {
  return {
    head: ["Study", "Outcome", "Simulated", "Picked by outcome", ...COLUMNS],
    rows: studies.map((study) => [
      study.name,
      study.outcome,
      verdictFigure(study.simulated),
      verdictFigure(study.selection === "by-outcome"),
      ...countsOf(study).map(([amount]) => amount),
    ]),
  };
}

function StudyRow(study: StudySummary) {
  const { name, description, outcome, selection, simulated, counts } = study;
  return (
    <tr>
      <th scope="row" className="min-w-56 py-2.5!">
        <div className="flex flex-wrap items-center gap-x-2">
          <Link data-row href={studyHref(name)} className="link text-sm font-semibold wrap-anywhere">
            {visible(name)}
          </Link>
          {simulated && <SimulatedBadge />}
          {selection === "by-outcome" && (
            <Badge title="Its branches were picked for how they ended.">picked by outcome</Badge>
          )}
        </div>
        {description && <p className="mt-0.5 line-clamp-2 max-w-[60ch] text-xs text-muted">{visible(description)}</p>}
      </th>
      <td>{visible(outcome)}</td>
      {countsOf(study).map(([amount, href], column) => (
        <td key={COLUMNS[column]} className="text-right">
          {amount === 0 ? (
            <span className="text-muted">0</span>
          ) : (
            <Link href={href} className="link">
              {count(amount)}
            </Link>
          )}
        </td>
      ))}
      <td className="w-10">
        <DeleteStudy name={name} branches={counts.branches} />
      </td>
    </tr>
  );
}

function DeleteStudy({ name, branches }: { name: string; branches: number }) {
  const api = useApi();
  const queryClient = useQueryClient();
  const [open, setOpen] = useState(false);
  const remove = useMutation(api.studies.delete.mutationOptions({ onSuccess: () => queryClient.invalidateQueries() }));
  if (!useAccess().canChange) return null;

  return (
    <>
      <IconButton label={`Delete ${name}`} icon={Trash2} onClick={() => setOpen(true)} />
      <Dialog title={`Delete ${visible(name)}?`} open={open} onOpenChange={setOpen}>
        <p className="my-3">
          This removes its {plural(branches, "branch", "branches")} with their cuts, scores and labels, and cannot be
          undone.
        </p>
        {remove.error && <Failure message={remove.error.message} />}
        <div className="mt-3 flex justify-end gap-2">
          <Button onClick={() => setOpen(false)}>Keep it</Button>
          <Button tone="danger" disabled={remove.isPending} onClick={() => remove.mutate({ study: name })}>
            {remove.isPending ? "Deleting…" : "Delete"}
          </Button>
        </div>
      </Dialog>
    </>
  );
}
