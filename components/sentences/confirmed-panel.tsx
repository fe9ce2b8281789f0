import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useApi } from "@/components/shell/api";
import { JumpSentence, JumpText } from "@/components/states/jump-text";
import { jumpParams } from "@/components/states/jump-words";
import { useScope } from "@/components/study/use-scope";
import { Link } from "@/components/ui/link";
import { Loaded } from "@/components/ui/loaded";
import { Hint } from "@/components/ui/notices";
import { Pager } from "@/components/ui/pager";
import { Panel } from "@/components/ui/panel";
import { usePlace } from "@/components/ui/use-place";
import { visible } from "@/server/core/study/visible";

export function ConfirmedPanel() {
  const { scope, outcome, href } = useScope();
  const [page, setPage] = usePlace(["confirmed", scope]);
  const query = useQuery(
    useApi().sentences.confirmed.queryOptions({ ...scope, page }, { placeholderData: keepPreviousData }),
  );
  return (
    <Panel
      title="Confirmed by a search"
      caption={`A search chose each of these, and fresh samples then showed that it moves the chance of ${visible(outcome.name)}.`}
      help="Each search has at most a 5% chance of confirming a jump in a branch that has none, so after many searches a few may be false. A search's samples count in no other figure of this page."
    >
      <Loaded query={query} height={120}>
        {({ items, paging }) => (
          <>
            {items.length === 0 && <Hint>None for this outcome and filter.</Hint>}
            <ol className="space-y-3">
              {items.map(({ state, jump }) => (
                <li key={JSON.stringify([state, jump.branch, jump.confirmed])}>
                  <Link
                    href={href("reader", { state, ...jumpParams(jump) })}
                    className="group block border-l-2 border-line-strong pl-2.5"
                  >
                    <JumpSentence state={state} jump={jump} className="line-clamp-3" />
                    <JumpText jump={jump} />
                    <span className="text-xs wrap-anywhere text-muted">
                      {" "}
                      of branch {visible(jump.branch)} in {visible(state)}
                    </span>
                  </Link>
                </li>
              ))}
            </ol>
            <Pager noun="jumps" {...paging} onPage={setPage} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
