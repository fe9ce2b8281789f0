import { ForkButton } from "@/components/runs/fork-button";
import { useScope } from "@/components/study/use-scope";
import { Transcript } from "@/components/transcript/transcript";
import { buttonClass } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { OutcomeTag } from "@/components/ui/outcome-mark";
import { Scroller } from "@/components/ui/panel";
import type { StateRow } from "@/server/analysis/states/list-states";
import { visible } from "@/server/study/visible";

/** The transcript of the row in focus, so that a number that opens this list opens its runs at once. */
export function RunPreview({ row: { id, run, snippet } }: { row: StateRow }) {
  const { scope, outcome, href } = useScope();
  if (!run) return null;
  const find = snippet?.match;
  return (
    <section
      aria-label="The run in focus"
      className="flex max-h-[calc(100dvh-10rem)] min-w-0 flex-col rounded-lg border bg-surface max-lg:hidden"
    >
      <div className="flex items-center gap-3 border-b px-4 py-2">
        <div className="min-w-0 flex-1">
          <h2 className="text-[13px] leading-tight font-medium break-all">{visible(id)}</h2>
          <OutcomeTag name={outcome.title} value={run.value} />
        </div>
        <ForkButton source={{ study: scope.study, state: id, branch: run.id }} />
        <Link href={href("reader", { state: id, a: run.id, find })} className={buttonClass()}>
          Open in the Reader
        </Link>
      </div>
      <Scroller label="Its transcript" className="px-4 py-3">
        <Transcript
          source={{ study: scope.study, state: id, branch: run.id, episode: true }}
          find={find}
          empty={<p className="text-muted">No text was kept for this run.</p>}
        />
      </Scroller>
    </section>
  );
}
