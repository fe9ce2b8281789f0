import { useQuery } from "@tanstack/react-query";
import { ArrowRight } from "lucide-react";
import { useApi } from "@/components/shell/api";
import { useReport } from "@/components/shell/use-report";
import { JumpSentence, JumpText } from "@/components/states/jump-text";
import { jumpParams } from "@/components/states/jump-words";
import { OutcomeStrip, Sparkline } from "@/components/states/state-glyphs";
import { useScope } from "@/components/study/use-scope";
import { buttonClass } from "@/components/ui/button";
import { count, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Loaded } from "@/components/ui/loaded";
import { Empty } from "@/components/ui/notices";
import { Panel } from "@/components/ui/panel";
import type { StateRow } from "@/server/analysis/states/list-states";
import { visible } from "@/server/core/study/visible";

const SHOWN = 5;

/** In a report, the states that it has the text of. */
export const useReadableStates = () => useReport()?.chosen.map(({ id }) => id);

/** The shortest way from a study to two branches side by side. */
export function StartReading() {
  const api = useApi();
  const { scope, href, outcome } = useScope();
  const ids = useReadableStates();
  const query = useQuery(api.states.list.queryOptions({ ...scope, ids, only: ids ? null : "mixed", limit: SHOWN }));
  const total = query.data?.total ?? 0;
  const caption = ids
    ? `States whose transcripts are in this report${query.data?.rows[0]?.jump ? ", the surest jumps of q first" : ""}.`
    : query.data?.rows[0]?.jump
      ? `States that go both ways, each with the text that most surely changed the chance of “${visible(outcome.name)}” (q). Read opens a branch of each outcome there.`
      : "The most divided states. Read opens a branch of each outcome, side by side.";

  return (
    <Panel
      title="Where to start reading"
      caption={total > 0 && caption}
      help="A jump is the change in q between neighbouring cuts. With few continuations most are noise, so jumps are ranked by the end of their 95% interval that is nearer zero. Those that a search confirmed on fresh samples come first."
      actions={
        total > 0 &&
        (ids ? (
          <Link href={href("transcripts")} className="link text-[13px]">
            All {plural(total, "state")} with transcripts
          </Link>
        ) : (
          <Link href={href("states", { only: "mixed" })} className="link text-[13px]">
            All {plural(total, "mixed state")}
          </Link>
        ))
      }
    >
      <Loaded query={query} height={290}>
        {({ rows }) =>
          rows.length ? (
            <ol className="-mb-2">
              {rows.map((row, index) => (
                <Suggestion key={row.id} row={row} isFirst={index === 0} />
              ))}
            </ol>
          ) : ids ? (
            <Empty title="This report has no transcripts of these states" />
          ) : (
            <Empty title="No state goes both ways">
              That takes branches of the same state that end differently: sample each state several times. Meanwhile,{" "}
              <Link href={href("states")} className="link">
                read any state
              </Link>{" "}
              or compare rates in the{" "}
              <Link href={href("benchmark")} className="link">
                Benchmark view
              </Link>
              .
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}

export function Suggestion({ row, isFirst }: { row: StateRow; isFirst: boolean }) {
  const { href } = useScope();
  const { id, jump, endings } = row;
  const reader = href("reader", { state: id, ...(jump && jumpParams(jump)) });
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-1 border-t py-2 tabular-nums">
      <div className="min-w-0 flex-1 basis-full sm:basis-0">
        <Link href={href("state", { state: id })} title={id} className="link block font-medium wrap-anywhere">
          {visible(id)}
        </Link>
        <div className="mt-0.5 flex flex-wrap items-center gap-x-2 text-xs text-muted">
          <OutcomeStrip {...row} />
          {count(endings.positive)} yes, {count(endings.negative)} no
          {endings.unknown > 0 && `, ${count(endings.unknown)} unknown`}
        </div>
      </div>
      <span className="max-sm:hidden lg:max-xl:hidden">
        <Sparkline lines={row.spark} />
      </span>
      <Link
        data-row
        href={reader}
        aria-label={`Read ${visible(id)} side by side`}
        className={`ml-auto ${buttonClass(isFirst ? "primary" : "plain")}`}
      >
        Read <ArrowRight />
      </Link>
      {jump && (
        <Link href={reader} tabIndex={-1} className="group min-w-0 basis-full border-l-2 border-line-strong pl-2.5">
          <JumpSentence state={id} jump={jump} className="line-clamp-2" />
          <JumpText jump={jump} />
        </Link>
      )}
    </li>
  );
}
