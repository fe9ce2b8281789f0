import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useApi } from "@/components/shell/api";
import { useScope } from "@/components/study/use-scope";
import { Select } from "@/components/ui/controls";
import { plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Loaded } from "@/components/ui/loaded";
import { OutcomeMark, verdictWord } from "@/components/ui/outcome-mark";
import { Pager } from "@/components/ui/pager";
import { Panel, Scroller } from "@/components/ui/panel";
import { useRowKeys } from "@/components/ui/use-row-keys";
import type { RaterName } from "@/server/analysis/judges/raters";
import { visible } from "@/server/study/visible";
import { useJudgeParams } from "./use-judge-params";

const SAID = ["yes", "no", "unknown"] as const;

/** The disagreements, or the branches behind whichever figure was clicked. */
export function VerdictsPanel({ raters }: { raters: RaterName[] }) {
  const api = useApi();
  const { scope, href } = useScope();
  const [params, setParams] = useJudgeParams();
  // A change of outcome or filter may leave the URL naming a rater who is no longer there.
  const first = raters.find(({ id }) => id === params.rater);
  const second = first && raters.find(({ id }) => id === params.against && id !== first.id);
  const said = first ? params.said : null;
  const input = { ...scope, a: first?.id, b: second?.id, said, page: params.page };
  const query = useQuery(api.judges.verdicts.queryOptions(input, { placeholderData: keepPreviousData }));
  const choices = (among: RaterName[]) => [
    { value: "", label: "anyone" },
    ...among.map(({ id, title }) => ({ value: id, label: title })),
  ];
  useRowKeys();

  return (
    <div id="verdicts" className="scroll-mt-14">
      <Panel
        title={said === "unknown" ? "Unknown verdicts" : said && !second ? "Verdicts" : "Disagreements"}
        caption={
          query.data && !query.isPlaceholderData
            ? `${plural(query.data.total, "branch", "branches")}. Each opens in the reader.`
            : !query.error && "Counting…"
        }
        actions={
          <>
            <Select
              label="Verdict of"
              value={first?.id ?? ""}
              choices={choices(raters)}
              onChange={(id) => setParams({ rater: id || null, page: null })}
            />
            {first && (
              <>
                <Select
                  label="is"
                  value={said ?? ""}
                  choices={[{ value: "", label: "disputed" }, ...SAID]}
                  onChange={(value) => setParams({ said: SAID.find((word) => word === value) ?? null, page: null })}
                />
                <Select
                  label="against"
                  value={second?.id ?? ""}
                  choices={choices(raters.filter((rater) => rater !== first)).with(0, {
                    value: "",
                    label: said ? "no one" : "anyone",
                  })}
                  onChange={(id) => setParams({ against: id || null, page: null })}
                />
              </>
            )}
          </>
        }
      >
        <Loaded query={query}>
          {({ rows, raters, ...paging }) =>
            rows.length > 0 && (
              <>
                <Scroller label="Branches and their verdicts">
                  <table className="data-table whitespace-nowrap">
                    <thead>
                      <tr>
                        <th>State and branch</th>
                        {raters.map(({ id, title }) => (
                          <th key={id}>{visible(title)}</th>
                        ))}
                      </tr>
                    </thead>
                    <tbody>
                      {rows.map(({ state, branch, verdicts }) => (
                        <tr key={JSON.stringify([state, branch])}>
                          <th scope="row" className="max-w-[44rem] truncate">
                            <Link data-row className="link" href={href("reader", { state, a: branch })}>
                              {visible(state)} <span className="text-muted">· {visible(branch)}</span>
                            </Link>
                          </th>
                          {verdicts.map(({ id, value }) => (
                            <td key={id} className={value ? "font-medium" : "text-muted"}>
                              {value !== undefined && (
                                <span className="flex items-center gap-1.5">
                                  <span aria-hidden="true" className="flex">
                                    <OutcomeMark value={value} />
                                  </span>
                                  {verdictWord(value)}
                                </span>
                              )}
                            </td>
                          ))}
                        </tr>
                      ))}
                    </tbody>
                  </table>
                </Scroller>
                <Pager noun="branches" {...paging} onPage={(page) => setParams({ page })} />
              </>
            )
          }
        </Loaded>
      </Panel>
    </div>
  );
}
