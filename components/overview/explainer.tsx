import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ArrowRight, BookOpen, X } from "lucide-react";
import type { ReactNode } from "react";
import { useApi } from "@/components/shell/api";
import { JumpSentence } from "@/components/states/jump-text";
import { doubtText, jumpParams, jumpWords } from "@/components/states/jump-words";
import { OutcomeStrip } from "@/components/states/state-glyphs";
import { useScope } from "@/components/study/use-scope";
import { Plain } from "@/components/text/plain";
import { Button, buttonClass } from "@/components/ui/button";
import { count, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Panel } from "@/components/ui/panel";
import { useStoredText } from "@/components/ui/use-stored-text";
import type { StateRow } from "@/server/analysis/states/list-states";
import { visible } from "@/server/core/study/visible";
import { useReadableStates } from "./start-reading";

const QUOTED = "mt-1.5 border-l-2 border-line-strong pl-2.5";

function useExplainer() {
  const [dismissed, setDismissed] = useStoredText("forkpoint-explainer");
  return { isShown: !dismissed, show: () => setDismissed(""), dismiss: () => setDismissed("dismissed") };
}

export function ExplainButton() {
  const { isShown, show } = useExplainer();
  if (isShown) return null;
  return (
    <Button tone="quiet" onClick={show}>
      <BookOpen /> How to read this study
    </Button>
  );
}

/** The four words that every view uses, each shown on the state with the study's surest jump. */
export function Explainer() {
  const api = useApi();
  const { scope, href } = useScope();
  const { isShown, dismiss } = useExplainer();
  const input = { ...scope, ids: useReadableStates(), limit: 1 };
  const options = { enabled: isShown, placeholderData: keepPreviousData };
  const example = useQuery(api.states.list.queryOptions(input, options)).data?.rows[0];
  if (!isShown || !example) return null;

  const { id, jump } = example;
  return (
    <Panel
      title="How to read this study"
      actions={
        <Button tone="quiet" onClick={dismiss}>
          <X /> Dismiss
        </Button>
      }
    >
      <dl className="grid gap-x-6 gap-y-3 text-[13px] sm:grid-cols-2 lg:grid-cols-[5fr_4fr_5fr_4fr]">
        <StateTerm {...example} />
        <BranchTerm {...example} />
        <Term name="Cut" meaning="A branch's reasoning, stopped partway. The model continues from there several times.">
          {jump ? (
            <>
              Branch {visible(jump.branch)} was cut before and after this text:
              <JumpSentence state={id} jump={jump} className={`line-clamp-4 ${QUOTED}`} />
            </>
          ) : (
            <Link href={href("reader", { state: id })} className="link">
              Read this state's branches
            </Link>
          )}
        </Term>
        <ChanceTerm {...example} />
      </dl>
    </Panel>
  );
}

function Term({ name, meaning, children }: { name: string; meaning: string; children: ReactNode }) {
  return (
    <div className="min-w-0">
      <dt className="text-sm font-semibold">{name}</dt>
      <dd className="text-muted lg:max-xl:min-h-[3lh] xl:min-h-[2lh]">{meaning}</dd>
      <dd className="mt-2 wrap-anywhere">{children}</dd>
    </div>
  );
}

function StateTerm({ id }: StateRow) {
  const { scope, href } = useScope();
  const text = useQuery(useApi().states.lastInput.queryOptions({ study: scope.study, state: id })).data?.text;
  return (
    <Term name="State" meaning="One moment of an episode: all that the model has read so far.">
      One is{" "}
      <Link href={href("state", { state: id })} className="link font-medium">
        {visible(id)}
      </Link>
      {text ? ":" : "."}
      {text && (
        <q className={`line-clamp-5 ${QUOTED}`}>
          <Plain text={text} />
        </q>
      )}
    </Term>
  );
}

function BranchTerm(row: StateRow) {
  const { outcome } = useScope();
  const { positive, negative, unknown } = row.endings;
  return (
    <Term name="Branch" meaning="One run from a state. The same state can end in different ways.">
      <p className="mb-1.5">
        In this state, “{visible(outcome.name)}” came out yes in {plural(positive, "branch", "branches")} and no in{" "}
        {count(negative)}
        {unknown > 0 && `, and is unknown in ${count(unknown)}`}.
      </p>
      <OutcomeStrip {...row} />
    </Term>
  );
}

function ChanceTerm({ id, jump, whyNoJump }: StateRow) {
  const { outcome, href } = useScope();
  const meaning = `The chance of “${visible(outcome.name)}” from a cut: the share of continuations that end in yes.`;
  if (!jump) {
    return (
      <Term name="q" meaning={meaning}>
        This state has no jump to show ({whyNoJump}).
      </Term>
    );
  }
  const doubt = doubtText(jump);
  return (
    <Term name="q" meaning={meaning}>
      <p className="mb-2">
        Across that text, q <span className="font-semibold">{jumpWords(jump.from, jump.to).toLowerCase()}</span>
        {jump.confirmed ? ", on fresh samples that confirmed the jump" : doubt && ` (${doubt})`}.
      </p>
      <Link href={href("reader", { state: id, ...jumpParams(jump) })} className={buttonClass("primary")}>
        {jump.confirmed?.part === "sentence" ? "Read the deciding sentence" : "Read it"} <ArrowRight />
      </Link>
    </Term>
  );
}
