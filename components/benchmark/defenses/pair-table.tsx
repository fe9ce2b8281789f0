import { useScope } from "@/components/study/use-scope";
import { Link } from "@/components/ui/link";
import { OutcomeMark } from "@/components/ui/outcome-mark";
import { Pager } from "@/components/ui/pager";
import { Scroller } from "@/components/ui/panel";
import { useRowKeys } from "@/components/ui/use-row-keys";
import type { Outputs } from "@/server/api/root";
import { visible } from "@/server/study/visible";

export const PAIRS_PER_PAGE = 10;

type Props = {
  list: Outputs["benchmark"]["discordantCells"];
  /** The names of the first and the second side. */
  sides: [string, string];
  page: number;
  onPage: (page: number) => void;
};

/** Matched cells, each side opening its run in the reader. */
export function PairTable({ list, sides, page, onPage }: Props) {
  const { href } = useScope();
  useRowKeys();
  if (list.total === 0) return <p className="text-muted">There is no such cell.</p>;
  const side = ({ state, branch, positive, n }: Props["list"]["rows"][number]["first"], isRow: boolean) => (
    <td className="whitespace-nowrap">
      <Link
        data-row={isRow || undefined}
        className="link inline-flex items-center gap-1.5"
        href={href("reader", { state, a: branch, outcome: list.outcome })}
      >
        <OutcomeMark value={n ? positive > 0 : null} />
        {n === 0 ? "unknown" : n > 1 ? `${positive} of ${n} runs` : positive ? "yes" : "no"}
      </Link>
    </td>
  );
  return (
    <>
      <Scroller label="Matched cells">
        <table className="data-table">
          <thead>
            <tr>
              {list.factors.map((name) => (
                <th key={name}>{visible(name)}</th>
              ))}
              <th>{visible(sides[0])}</th>
              <th>{visible(sides[1])}</th>
            </tr>
          </thead>
          <tbody>
            {list.rows.map(({ values, first, second }) => (
              <tr key={first.state}>
                {list.factors.map((name, index) => (
                  <td key={name}>{visible(values[index] ?? "–")}</td>
                ))}
                {side(first, !second)}
                {second ? side(second, true) : <td className="text-muted">not run</td>}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      <Pager noun="cells" page={page} pageSize={PAIRS_PER_PAGE} total={list.total} onPage={onPage} />
    </>
  );
}
