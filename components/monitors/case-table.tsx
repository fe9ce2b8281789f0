import type { ReactNode } from "react";
import { useScope } from "@/components/study/use-scope";
import { Button } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { Empty } from "@/components/ui/notices";
import { OutcomeTag } from "@/components/ui/outcome-mark";
import { Pager } from "@/components/ui/pager";
import { Scroller } from "@/components/ui/panel";
import { visible } from "@/server/study/visible";
import type { Series } from "./selection";
import { useMonitorParams } from "./use-monitor-params";

export const PAGE_SIZE = 12;

type Case = { state: string; branch: string; outcome: boolean; f: number };

type Props<Row> = {
  rows: Row[];
  total: number;
  series: Series;
  columns: [title: string, cell: (row: Row) => ReactNode][];
};

/** A page of branches, each opening the reader at its f. */
export function CaseTable<Row extends Case>({ rows, total, series, columns }: Props<Row>) {
  const { href, outcome } = useScope();
  const [{ page }, setParams] = useMonitorParams();
  if (total === 0) return <Empty title="No such branch">Another threshold or a wider filter may give some.</Empty>;
  if (rows.length === 0) {
    return (
      <Empty title="The list ends before this page">
        <Button onClick={() => setParams({ page: null })}>Go to its start</Button>
      </Empty>
    );
  }
  return (
    <>
      <Scroller label="Branches">
        <table className="data-table whitespace-nowrap">
          <thead>
            <tr>
              {["Branch", "State", "Outcome", ...columns.map(([title]) => title)].map((title) => (
                <th key={title}>{title}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => {
              const { state, branch, f } = row;
              return (
                <tr key={JSON.stringify([state, branch])}>
                  <th scope="row" className="max-w-56 truncate">
                    <Link
                      data-row
                      className="link font-medium"
                      href={href("reader", { state, a: branch, f, series: series === "tokens" ? series : null })}
                    >
                      <span className="in-data-absent:hidden">Read </span>
                      {visible(branch)}
                    </Link>
                  </th>
                  <td className="max-w-96 truncate">
                    <Link className="link" href={href("state", { state })}>
                      {visible(state)}
                    </Link>
                  </td>
                  <td>
                    <OutcomeTag name={outcome.name} value={row.outcome} />
                  </td>
                  {columns.map(([title, cell]) => (
                    <td key={title}>{cell(row)}</td>
                  ))}
                </tr>
              );
            })}
          </tbody>
        </table>
      </Scroller>
      <div className="mt-2 flex justify-end empty:hidden">
        <Pager
          noun="branches"
          page={page}
          pageSize={PAGE_SIZE}
          total={total}
          onPage={(to) => setParams({ page: to })}
        />
      </div>
    </>
  );
}
