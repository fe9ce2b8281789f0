import { useMutation, useQueryClient } from "@tanstack/react-query";
import clsx from "clsx";
import { FileUp } from "lucide-react";
import { useState } from "react";
import { useDropzone } from "react-dropzone";
import { studyHref } from "@/components/study/hrefs";
import { Button } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/controls";
import { Dialog } from "@/components/ui/dialog";
import { count, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Caution, Failure } from "@/components/ui/notices";
import { visible } from "@/server/core/study/visible";
import type { ImportReport } from "@/server/work/import/source/import-event";
import { CONTROLS, withControls } from "./import-controls";
import { type Answer, type Drop, ImportError, type Step, upload } from "./upload";

/** `stored` names the studies that exist now. The summary of an import links to no other, since it may be deleted. */
export function ImportZone({ stored }: { stored: string[] }) {
  const queryClient = useQueryClient();
  const [study, setStudy] = useState("");
  const [map, setMap] = useState("");
  const [skipInvalid, setSkipInvalid] = useState(false);
  const [step, setStep] = useState<Step>();
  const send = useMutation({
    mutationFn: (drop: Drop) => upload({ ...drop, study, map, skipInvalid }, setStep),
    onMutate: () => setStep({ text: "Sending" }),
    onSuccess: () => queryClient.invalidateQueries(),
  });
  const existing = send.error instanceof ImportError ? send.error.existing : undefined;
  const answer = (taken: string, use: string) => {
    const { files = [], answers = [] } = send.variables ?? {};
    // The name that is taken may itself be an earlier answer.
    const earlier = answers.map(([name, used]): Answer => [name, used === taken ? use : used]);
    send.mutate({ files, answers: [...earlier, [taken, use]] });
  };
  const zone = useDropzone({
    noClick: true,
    noKeyboard: true,
    disabled: send.isPending,
    onDrop: (files) => files.length > 0 && send.mutate({ files, answers: [] }),
  });

  return (
    <section aria-label="Import" className="space-y-3">
      <div
        {...zone.getRootProps()}
        className={clsx(
          "rounded-lg border border-dashed px-6 py-8 text-center",
          zone.isDragActive ? "border-ink bg-sunken" : "border-line-strong",
        )}
      >
        <input {...zone.getInputProps({ "aria-label": "Files to import" })} />
        <FileUp className="mx-auto size-6 text-muted" strokeWidth={1.5} />
        {send.isPending && step ? (
          <div role="status" className="mx-auto mt-2 max-w-md">
            <p className="truncate font-medium">{visible(step.text)}…</p>
            <progress
              aria-label="Progress of the import"
              className="mt-2 w-full"
              value={step.total ? step.done : undefined}
              max={step.total || undefined}
            />
          </div>
        ) : (
          <>
            <h2 className="mt-2 text-sm font-medium">Drop files, folders or archives here</h2>
            <p className="mx-auto mt-1 max-w-[70ch] text-muted">
              Study records, a table with a row per sample (CSV, JSON or Parquet), or logs of AgentDojo, Inspect,
              INFUSE, promptfoo and agent CLIs. The format is detected from the content.
            </p>
            <Button className="mt-3" onClick={zone.open}>
              Choose files
            </Button>
          </>
        )}
      </div>
      <div className="flex flex-wrap items-center justify-center gap-x-5 gap-y-2">
        <label className="flex items-center gap-1.5">
          <span className="text-muted">{CONTROLS.study}</span>
          <input
            className="field w-44"
            placeholder="taken from the file"
            value={study}
            onChange={({ target }) => setStudy(target.value)}
          />
        </label>
        <label className="flex items-center gap-1.5">
          <span className="text-muted">{CONTROLS.map}</span>
          <input
            className="field w-72"
            placeholder="state=model+problem, outcome=won"
            value={map}
            onChange={({ target }) => setMap(target.value)}
          />
        </label>
        <Checkbox label={CONTROLS.skipInvalid} checked={skipInvalid} onChange={setSkipInvalid} />
      </div>
      {existing !== undefined && (
        <ExistingStudy key={existing} name={existing} onAnswer={(use) => answer(existing, use)} onCancel={send.reset} />
      )}
      {send.error && existing === undefined && (
        <Failure
          message={`The import failed. ${withControls(send.error.message)}`}
          onRetry={() => send.variables && send.mutate({ ...send.variables, answers: [] })}
        />
      )}
      {send.data && <ImportSummary report={send.data} stored={stored} />}
    </section>
  );
}

function ExistingStudy({
  name,
  onAnswer,
  onCancel,
}: {
  name: string;
  onAnswer: (use: string) => void;
  onCancel: () => void;
}) {
  const [other, setOther] = useState(`${name}-2`);
  return (
    <Dialog title={`There is already a study named ${visible(name)}`} open onOpenChange={onCancel}>
      <p className="my-3">
        Nothing has been imported yet. If you add these files to that study, their records replace any with the same
        ids, and that cannot be undone. Its other records and its labels stay.
      </p>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onAnswer(other.trim());
        }}
      >
        <label className="flex items-center gap-1.5">
          <span className="text-muted">Name for a new study</span>
          <input className="field min-w-0 flex-1" value={other} onChange={({ target }) => setOther(target.value)} />
        </label>
        <div className="mt-4 flex flex-wrap justify-end gap-2">
          <Button onClick={onCancel}>Cancel</Button>
          <Button tone="danger" onClick={() => onAnswer(name)}>
            Add to the existing study
          </Button>
          <Button type="submit" tone="primary" disabled={["", name].includes(other.trim())}>
            Import as new
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

function ImportSummary({ report, stored }: { report: ImportReport; stored: string[] }) {
  const { studies, notes, skipped, unknownFiles } = report;
  return (
    <div role="status" className="space-y-2 rounded-lg border bg-surface p-4">
      {studies.map(({ name, records }) => (
        <p key={name}>
          Imported into{" "}
          {stored.includes(name) ? (
            <Link href={studyHref(name)} className="link font-semibold">
              {visible(name)}
            </Link>
          ) : (
            visible(name)
          )}
          :{" "}
          {Object.entries(records)
            .filter(([, amount]) => amount > 0)
            .map(([type, amount]) => plural(amount, type, type === "branch" ? "branches" : undefined))
            .join(", ") || "no records"}
          .
        </p>
      ))}
      {notes.map((note) => (
        <p key={note} className="text-muted">
          {visible(withControls(note))}
        </p>
      ))}
      <LeftOut
        title={`${plural(skipped.count, "invalid record")} left out`}
        total={skipped.count}
        lines={skipped.items.map(
          ({ file, line, field, message }) =>
            `${[file, line && `line ${line}`, field].filter(Boolean).join(", ")}: ${message}`,
        )}
      />
      <LeftOut
        title={`${plural(unknownFiles.count, "file")} of no known format`}
        total={unknownFiles.count}
        lines={unknownFiles.items.map(({ file, reason }) => (reason ? `${file}: ${reason}` : file))}
      />
    </div>
  );
}

function LeftOut({ title, total, lines }: { title: string; total: number; lines: string[] }) {
  if (total === 0) return null;
  return (
    <Caution>
      <details open={total <= 5}>
        <summary className="font-medium">{title}</summary>
        <p className="mt-1 whitespace-pre-wrap">{visible(withControls(lines.join("\n")))}</p>
        {total > lines.length && <p>and {count(total - lines.length)} more</p>}
      </details>
    </Caution>
  );
}
