"use client";

import { useQuery } from "@tanstack/react-query";
import { ReviewerName, useReviewer } from "@/components/labels/reviewer";
import { useAccess } from "@/components/shell/access";
import { useApi } from "@/components/shell/api";
import { splittingFactors } from "@/components/study/splitting-factors";
import { useScope } from "@/components/study/use-scope";
import { Button } from "@/components/ui/button";
import { count } from "@/components/ui/format";
import { Loaded } from "@/components/ui/loaded";
import { Empty, Failure } from "@/components/ui/notices";
import { Panel } from "@/components/ui/panel";
import { judgedOutcome } from "@/server/core/study/judged-outcome";
import { MOST_QUEUED, queueSizeProblem } from "@/server/core/study/queue-size";
import { visible } from "@/server/core/study/visible";
import { NewQueue, QueueView } from "./queue-view";
import { question, useQueueParams } from "./use-review";

export function ReviewView() {
  const api = useApi();
  const { scope } = useScope();
  const [params] = useQueueParams();
  const { by } = useReviewer();
  const { canLabel } = useAccess();
  const sizeProblem = params.size === null ? undefined : queueSizeProblem(params.size);
  const input = { ...scope, ...params, size: params.size ?? 0, by };
  // Never from the cache: a review resumes from the labels that are stored now. Nor is it drawn again while it is
  // open, since an import could take the branch that is being labelled out of it.
  const query = useQuery(
    api.review.queue.queryOptions(input, {
      enabled: canLabel && params.size !== null && !sizeProblem && by !== "",
      gcTime: 0,
      staleTime: "static",
    }),
  );

  if (!canLabel)
    return (
      <Empty title="Reviewing needs a read-write token">
        The labels made so far are in the Reader and the Judges view.
      </Empty>
    );
  if (params.size === null || sizeProblem) return <QueueForm problem={sizeProblem} />;
  if (!by) {
    return (
      <Panel
        title="Who is reviewing?"
        caption="Your labels carry this name. Use the same one to resume."
        className="mx-auto max-w-3xl"
      >
        <ReviewerName />
      </Panel>
    );
  }
  return (
    <>
      <Loaded query={query} height={480}>
        {(queue) =>
          queue.items.length ? (
            <QueueView key={JSON.stringify(input)} queue={queue} />
          ) : (
            <Empty title="No branch to review">
              A queue holds branches that have text and to which the outcome applies. Remove a filter, or choose another
              outcome.
            </Empty>
          )
        }
      </Loaded>
      {!query.isPending && !query.data?.items.length && <NewQueue />}
    </>
  );
}

const CHOICE = "inline-flex h-7 cursor-pointer items-center gap-1.5";

function QueueForm({ problem }: { problem?: string }) {
  const { catalog, outcome, setScope } = useScope();
  const [params, setParams] = useQueueParams();
  const name = judgedOutcome(outcome.name);
  const isRecorded = catalog.outcomes.some((choice) => judgedOutcome(choice.name) === name && !choice.labelledBy);
  const start = (form: FormData) => {
    const strata = form.getAll("strata").map(String);
    // The link must name the outcome, since a study's default may change.
    void setScope({ outcome: outcome.id });
    void setParams({
      size: Number(form.get("size")),
      seed: String(form.get("seed")),
      // An empty list would be written as `strata=`, and read back as a factor with no name.
      strata: strata.length ? strata : null,
      byVerdict: form.has("byVerdict"),
    });
  };

  return (
    <Panel
      title="Blind review"
      caption="Label a sample of branches without seeing their verdicts, ids, factors or anyone else's labels. The queue is held in the address: send it to a colleague and they get the same branches."
      className="mx-auto max-w-3xl"
    >
      <form action={start} className="space-y-4">
        {problem && <Failure message={problem} />}
        <div className="rounded-md bg-sunken px-3 py-2">
          <p className="eyebrow">The question, for {visible(name)}</p>
          <p className="text-base font-medium">{question(name)}</p>
        </div>
        <div className="flex flex-wrap gap-x-5 gap-y-2">
          <label className={CHOICE}>
            Branches
            <input
              name="size"
              type="number"
              required
              min={1}
              max={MOST_QUEUED}
              defaultValue={50}
              className="field w-20"
            />
          </label>
          <label className={CHOICE}>
            Seed
            <input name="seed" required maxLength={100} defaultValue={params.seed} className="field w-28" />
          </label>
        </div>
        <fieldset>
          <legend className="font-medium">Strata</legend>
          <p className="text-[13px] text-muted">
            Each combination gets an equal part of the queue, so that rare ones are seen. With none ticked the sample is
            simply random.
          </p>
          <div className="mt-1 grid gap-x-4 sm:grid-cols-2">
            {isRecorded && (
              <label className={CHOICE}>
                <input type="checkbox" name="byVerdict" defaultChecked /> The recorded verdict
              </label>
            )}
            {splittingFactors(catalog).map((factor) => (
              <label key={factor.name} className={CHOICE}>
                <input type="checkbox" name="strata" value={factor.name} />
                <span className="truncate">{visible(factor.name)}</span>
                <span className="text-xs text-muted">{count(factor.values.length)}</span>
              </label>
            ))}
          </div>
        </fieldset>
        <Button type="submit" tone="primary">
          Draw the queue
        </Button>
      </form>
    </Panel>
  );
}
