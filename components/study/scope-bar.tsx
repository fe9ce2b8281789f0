import { Download, ListFilter, X } from "lucide-react";
import { useState } from "react";
import { useReport } from "@/components/shell/use-report";
import { Button, buttonClass } from "@/components/ui/button";
import { Select } from "@/components/ui/controls";
import { count, plural } from "@/components/ui/format";
import { usePath } from "@/components/ui/link";
import { Caution } from "@/components/ui/notices";
import { Popover } from "@/components/ui/popover";
import { visible } from "@/server/core/study/visible";
import type { ReportFacts } from "@/server/work/report/report-data";
import { splittingFactors } from "./splitting-factors";
import { conditionText, useScope, whereText } from "./use-scope";

/** The outcome and the filter, which every view of a study shares. */
export function ScopeBar() {
  const { catalog, outcome, missingOutcome, scope, setScope } = useScope();
  const view = usePath().split("/")[3];
  const showsOneState = view === "state" || view === "reader";
  const report = useReport();
  if (view === "runs") return <div className="mb-4" />;

  return (
    <div className="mb-3 flex flex-wrap items-center gap-2 pt-3">
      <Select
        label="Outcome"
        value={outcome.id}
        choices={catalog.outcomes.map(({ id, title }) => ({ value: id, label: title }))}
        onChange={(id) => setScope({ outcome: id === catalog.defaultOutcome ? null : id })}
      />
      {missingOutcome !== undefined && (
        <Caution>
          {visible(
            `This study has no ${missingOutcome.includes("@") ? "labels for" : "outcome"} “${missingOutcome}”, so “${outcome.title}” is shown.`,
          )}
        </Caution>
      )}
      {report && <ReportFilter report={report} />}
      {!showsOneState && catalog.factors.length > 0 && <FactorFilter />}
      {!showsOneState &&
        scope.where.map((condition) => (
          <button
            key={conditionText(condition)}
            type="button"
            aria-label={`Remove the filter ${conditionText(condition)}`}
            onClick={() => setScope({ where: scope.where.filter((other) => other !== condition) })}
            className="inline-flex h-7 max-w-80 items-center gap-1 rounded-full border border-line-strong bg-sunken pr-2 pl-3 text-[13px] hover:border-ink"
          >
            <span className="truncate">{visible(conditionText(condition))}</span>
            <X className="size-3.5 shrink-0 text-muted" />
          </button>
        ))}
      {report ? <ReportStamp report={report} /> : <ExportStudy study={catalog.name} />}
    </div>
  );
}

function ExportStudy({ study }: { study: string }) {
  const exportHref = (format: string) => `/api/export?${new URLSearchParams({ study, format })}`;
  return (
    <Popover
      label="Export the study"
      trigger={
        <Button tone="quiet" className="ml-auto">
          <Download /> Export
        </Button>
      }
    >
      <p className="mb-2 text-muted">The whole study, whatever the filter.</p>
      <div className="flex gap-2">
        <a download href={exportHref("jsonl")} className={buttonClass()}>
          Records (lossless)
        </a>
        <a download href={exportHref("csv")} className={buttonClass()}>
          CSV
        </a>
      </div>
    </Popover>
  );
}

const SHOWN = 200;

function FactorFilter() {
  const { catalog, scope, setScope } = useScope();
  const [name, setName] = useState<string>();
  const [typed, setTyped] = useState("");
  const factor =
    catalog.factors.find((candidate) => candidate.name === name) ?? splittingFactors(catalog)[0] ?? catalog.factors[0];
  if (!factor) return null;

  const matching = factor.values.filter(({ value }) => value.toLowerCase().includes(typed.toLowerCase()));
  const others = (value: string) =>
    scope.where.filter((given) => given.factor !== factor.name || given.value !== value);

  return (
    <Popover
      label="Filter by a factor"
      trigger={
        <Button>
          <ListFilter /> Filter
        </Button>
      }
    >
      <div className="grid w-72 gap-2">
        <Select
          label="Factor"
          value={factor.name}
          choices={catalog.factors.map((candidate) => candidate.name)}
          onChange={(chosen) => {
            setName(chosen);
            setTyped("");
          }}
        />
        {factor.values.length > 10 && (
          <input
            className="field"
            aria-label="Find a value"
            placeholder="Find a value"
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        )}
        <div className="max-h-72 overflow-y-auto">
          {matching.slice(0, SHOWN).map(({ value, states }) => (
            <label key={value} className="flex cursor-pointer items-center gap-2 rounded px-1 py-1 hover:bg-sunken">
              <input
                type="checkbox"
                checked={others(value).length < scope.where.length}
                onChange={({ target }) =>
                  setScope({ where: target.checked ? [...scope.where, { factor: factor.name, value }] : others(value) })
                }
              />
              <span className="min-w-0 flex-1 wrap-anywhere">{visible(value) || "(empty)"}</span>
              <span className="text-xs text-muted tabular-nums">{count(states)}</span>
            </label>
          ))}
          {matching.length > SHOWN && (
            <p className="p-1 text-muted">{count(matching.length - SHOWN)} more: type to narrow.</p>
          )}
        </div>
      </div>
    </Popover>
  );
}

type Props = { report: ReportFacts };

function ReportStamp({ report: { madeAt, version } }: Props) {
  const date = new Date(madeAt).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
  return (
    <p className="ml-auto text-xs text-muted">
      Read-only report, made on <time dateTime={madeAt}>{`${date} at ${madeAt.slice(11, 16)} UTC`}</time> by Forkpoint{" "}
      {version}
    </p>
  );
}

/** The filter that the report was made with, which its reader cannot remove. */
function ReportFilter({ report: { where, states, studyStates } }: Props) {
  if (where.length === 0) return null;
  return (
    <p className="min-h-7 rounded-[14px] bg-sunken px-3 py-1 text-[13px] wrap-anywhere">
      Only {visible(whereText(where))}{" "}
      <span className="text-muted">
        ({count(states)} of the study's {plural(studyStates, "state")})
      </span>
    </p>
  );
}
