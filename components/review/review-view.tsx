"use client";

import { useQuery } from "@tanstack/react-query";
import { ReviewerName } from "@/components/reader/reviewer-name";
import { useReviewer } from "@/components/reader/use-reviewer";
import { useAccess } from "@/components/shell/access";
import { useApi } from "@/components/shell/api";
import { useScope } from "@/components/study/use-scope";
import { Loaded } from "@/components/ui/loaded";
import { Empty } from "@/components/ui/notices";
import { Panel } from "@/components/ui/panel";
import { QueueForm } from "./queue-form";
import { QueueView } from "./queue-view";
import { useQueueParams } from "./use-queue-params";

export function ReviewView() {
  const api = useApi();
  const { scope } = useScope();
  const [params] = useQueueParams();
  const [by] = useReviewer();
  const { canLabel } = useAccess();
  const input = { ...scope, ...params, size: params.size ?? 0, by };
  // Never from the cache: a review resumes from the labels that are stored now.
  const query = useQuery(
    api.review.queue.queryOptions(input, { enabled: canLabel && params.size !== null && by !== "", gcTime: 0 }),
  );

  if (!canLabel)
    return (
      <Empty title="Reviewing needs a read-write token">
        The labels made so far are in the Reader and the Judges view.
      </Empty>
    );
  if (params.size === null) return <QueueForm />;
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
  // A refresh that fails must not take an unsaved label off the screen.
  return (
    <Loaded query={{ data: query.data, error: query.data ? null : query.error, refetch: query.refetch }} height={480}>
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
  );
}
