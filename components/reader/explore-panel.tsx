import { Crosshair, Dices } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ForkButton, useForkOffer } from "@/components/runs/fork-button";
import { ModelChoice, useModelChoice } from "@/components/runs/model-choice";
import { copyHref } from "@/components/runs/offers";
import { PhaseList } from "@/components/runs/phase-list";
import { capText } from "@/components/runs/run-text";
import { StatusMark } from "@/components/runs/status-mark";
import { StopButton } from "@/components/runs/stop-button";
import { useAccess } from "@/components/shell/access";
import { useScope } from "@/components/study/use-scope";
import { Plain } from "@/components/text/plain";
import { Button } from "@/components/ui/button";
import { Select } from "@/components/ui/controls";
import { fraction, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Failure } from "@/components/ui/notices";
import type { BranchRef } from "@/server/core/study/cuts";
import { DEFAULT_BUDGET, SEARCH_BUDGETS, stepLink, stepName } from "@/server/core/study/searches";
import { visible } from "@/server/core/study/visible";
import type { RunSummary } from "@/server/work/jobs/describe-runs";
import type { BorrowOffer } from "@/server/work/jobs/explore/borrow-reasoning";
import type { ExplorationOffer } from "@/server/work/jobs/explore/explorable";
import type { Choice } from "@/server/work/jobs/explore/fork-choice";
import { TurnSearchForm } from "./turn-search";
import type { ExploreForm, Exploring } from "./use-exploring";

type Props = {
  source: BranchRef;
  exploring: Exploring;
  reasoning: string;
  /** Where the cut in view lies in the reasoning, once that has loaded. */
  cutIndex?: number;
  onF: (f: number) => void;
};

/** The ways to get more samples of a branch, and what the latest of them gave. */
export function ExplorePanel({ source, exploring, reasoning, cutIndex, onF }: Props) {
  const { offer, turnOffer, borrowing, reason, run, form, setForm, isBusy } = exploring;
  const { canChange } = useAccess();
  const fork = useForkOffer(source);
  const toggle = (next: ExploreForm) => setForm(form?.kind === next.kind ? undefined : next);
  const sentence = cutIndex === undefined ? undefined : offer?.cuts.findLastIndex(({ index }) => index <= cutIndex);
  const hasOneReason = reason !== undefined && reason === fork.reason;

  return (
    <div className="space-y-2">
      {canChange && (
        <div className="flex min-h-7 flex-wrap items-center gap-2">
          {offer && (
            <Button
              disabled={isBusy || sentence === undefined}
              aria-pressed={form?.kind === "sample"}
              onClick={() => sentence !== undefined && toggle({ kind: "sample", sentence })}
            >
              <Dices /> Sample from here
            </Button>
          )}
          {(offer || turnOffer) && <TippingButton exploring={exploring} />}
          {!hasOneReason && (offer || reason) && <ForkButton source={source} />}
          {reason && (
            <p className="text-xs text-muted">
              {hasOneReason && "No sampling or fork here. "}
              {visible(reason)}
            </p>
          )}
        </div>
      )}
      {form &&
        (form.kind === "tipping" && turnOffer ? (
          <TurnSearchForm source={source} exploring={exploring} offer={turnOffer} />
        ) : borrowing ? (
          <BorrowForm key={form.kind} source={source} exploring={exploring} offer={borrowing} form={form} />
        ) : (
          offer && <Form key={form.kind} source={source} exploring={exploring} offer={offer} form={form} />
        ))}
      {run && !form && (
        <ExplorationResult run={run} cuts={offer?.cuts} reasoning={reasoning} onF={onF} onCut={exploring.showCut} />
      )}
      {borrowing && borrowing.copies.length > 0 && <Copies copies={borrowing.copies} />}
    </div>
  );
}

/** Under a whole episode: its fork, and the search for the turn that decided it. */
export function EpisodeExplorePanel({ source, exploring, onF }: Pick<Props, "source" | "exploring" | "onF">) {
  const { turnOffer, run, form } = exploring;
  return (
    <div className="space-y-2">
      <div className="flex flex-wrap items-center gap-2">
        {turnOffer && <TippingButton exploring={exploring} />}
        <ForkButton source={source} />
      </div>
      {form && turnOffer && <TurnSearchForm source={source} exploring={exploring} offer={turnOffer} />}
      {run && !form && <ExplorationResult run={run} reasoning="" onF={onF} onCut={exploring.showCut} />}
    </div>
  );
}

function TippingButton({ exploring: { form, setForm, isBusy } }: Pick<Props, "exploring">) {
  const isOpen = form?.kind === "tipping";
  return (
    <Button disabled={isBusy} aria-pressed={isOpen} onClick={() => setForm(isOpen ? undefined : { kind: "tipping" })}>
      <Crosshair /> Find the tipping point
    </Button>
  );
}

function Copies({ copies }: Pick<BorrowOffer, "copies">) {
  return (
    <ul aria-label="Copies of this reasoning" className="text-[13px] text-muted">
      {copies.map((copy) => (
        <li key={`${copy.study}\n${copy.state}`}>
          Continued by {visible(copy.model)} in{" "}
          <Link href={copyHref(copy)} className="link text-ink">
            {visible(copy.study)}
          </Link>
        </li>
      ))}
    </ul>
  );
}

type FormProps<Offer> = Pick<Props, "source" | "exploring"> & { offer: Offer; form: ExploreForm };

function BorrowForm(props: FormProps<BorrowOffer>) {
  const { offer, exploring } = props;
  const choosing = useModelChoice(offer);
  const { choice, draft } = choosing;
  return (
    <Form {...props} offer={{ ...offer, model: draft.model }} borrowed={{ choice }}>
      <ModelChoice {...choosing} />
      <p className="text-xs text-muted wrap-anywhere">
        {offer.wasSampled && `${visible(exploring.whyNotOwn ?? "")} `}
        {visible(draft.model)} may not have written this reasoning, so its samples go to a study of their own.
      </p>
    </Form>
  );
}

function Form({
  source,
  exploring: { sample, search, borrow, setForm, isBusy },
  offer: { cuts, sizes, model, cap },
  form,
  borrowed,
  children,
}: FormProps<ExplorationOffer> & { borrowed?: { choice?: Choice }; children?: ReactNode }) {
  const { scope, outcome } = useScope();
  const [n, setN] = useState(form.kind === "sample" ? 8 : DEFAULT_BUDGET);
  const sentences = cuts.length - 1;
  const cut = form.kind === "sample" ? cuts[form.sentence] : undefined;
  const { error } = borrowed ? borrow : cut ? sample : search;

  return (
    <form
      className="space-y-2 rounded-md bg-sunken px-3 py-2 text-[13px]"
      onSubmit={(event) => {
        event.preventDefault();
        if (borrowed) {
          if (borrowed.choice) borrow.mutate({ choice: borrowed.choice, n, cut });
        } else if (cut) sample.mutate({ ...source, n, offset: cut.offset });
        else search.mutate({ ...source, samples: n, outcome: scope.outcome });
      }}
    >
      {form.kind === "sample" ? (
        <label className="flex flex-wrap items-center gap-x-3 tabular-nums">
          <span className="min-w-60">{`Keep ${form.sentence} of ${plural(sentences, "sentence")} (f = ${fraction(cut?.f ?? 0)})`}</span>
          <input
            type="range"
            aria-label="Sentences to keep"
            className="h-6 min-w-32 flex-1 accent-focus"
            max={sentences}
            value={form.sentence}
            onChange={({ target }) => setForm({ kind: "sample", sentence: target.valueAsNumber })}
          />
        </label>
      ) : (
        <p>
          Searches the {plural(sentences, "sentence")} for jumps in q{!borrowed && ` for ${visible(outcome.title)}`},
          then tests what it finds on fresh samples. A small budget finds only a large jump.
        </p>
      )}
      {children}
      <div className="flex flex-wrap items-center justify-between gap-2">
        <Select
          label={cut ? "Samples" : "Budget"}
          value={String(n)}
          choices={(cut ? sizes.map((size) => size.n) : SEARCH_BUDGETS).map(String)}
          onChange={(chosen) => setN(Number(chosen))}
        />
        <Button type="submit" tone="primary" disabled={isBusy || (borrowed && !borrowed.choice)}>
          Sample {cut ? "" : "at most "}
          {plural(n, "continuation")}
        </Button>
      </div>
      <p className="text-xs text-muted">
        With {visible(model)}. {capText(cap)} Exploratory cuts count in no metric.
      </p>
      {error && <Failure message={error.message} />}
    </form>
  );
}

type ResultProps = Pick<Props, "reasoning" | "onF"> & {
  run: RunSummary;
  cuts?: { index: number }[];
  onCut: (cut: string) => void;
};

function ExplorationResult({ run, cuts, reasoning, onF, onCut }: ResultProps) {
  const { href } = useScope();
  const { f, cut, tipping, confirmed = [] } = run.exploration ?? {};
  const textOf = (sentence = 0) => {
    const [from, to] = sentence ? (cuts?.slice(sentence - 1) ?? []) : [];
    return from && to && reasoning.slice(from.index, to.index).trim();
  };
  const found = confirmed.length
    ? confirmed.map((step) => ({
        ...stepLink(step),
        name: stepName(step),
        text: step.turn === 1 && textOf(step.sentence),
      }))
    : tipping?.isConfirmed
      ? [{ f, cut, name: `sentence ${tipping.sentence}`, text: textOf(tipping.sentence) }]
      : [];
  return (
    <div className="space-y-1.5 rounded-md border px-3 py-2 text-[13px]">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <Link href={href("runs", { run: run.id })} className="link font-medium">
          {visible(run.title)}
        </Link>
        <StatusMark run={run} />
        <span className="flex-1" />
        {f !== undefined && found.length === 0 && (
          <button type="button" className="link tabular-nums" onClick={() => onF(f)}>
            Go to f = {fraction(f)}
          </button>
        )}
        {cut && found.length === 0 && (
          <button type="button" className="link" onClick={() => onCut(cut)}>
            Go to that step
          </button>
        )}
        <StopButton run={run} />
      </div>
      {run.status === "running" && <PhaseList phases={run.phases.slice(-1)} />}
      <p role="status" className="tabular-nums wrap-anywhere">
        {run.message && visible(run.message)}
        {run.failed > 0 && ` ${plural(run.failed, "sample")} failed: ${visible(run.notes.at(-1)?.text ?? "")}`}
      </p>
      {found.map((jump) => (
        <div key={jump.name} className="border-l-2 border-ink pl-2">
          {jump.text && (
            <blockquote className="wrap-anywhere">
              <Plain text={jump.text} />
            </blockquote>
          )}
          <button
            type="button"
            className="link text-xs"
            onClick={() => (jump.cut ? onCut(jump.cut) : onF(jump.f ?? 0))}
          >
            Go to {jump.name}
          </button>
        </div>
      ))}
    </div>
  );
}
