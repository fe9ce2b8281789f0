import { useState } from "react";
import { TablePanel } from "@/components/charts/table-panel";
import { useScope } from "@/components/study/use-scope";
import { compact, count } from "@/components/ui/format";
import { Pager } from "@/components/ui/pager";
import { Scroller } from "@/components/ui/panel";
import { RateText, rateCell } from "@/components/ui/rate";
import { visible } from "@/server/study/visible";
import { useMeasureTitles } from "../defenses/measures";
import type { TrendResult } from "./trend-notes";

const PAGE_SIZE = 15;

export function TrendTable({ result: { by, points, covers }, property }: { result: TrendResult; property: string }) {
  const { href } = useScope();
  const [wanted, setPage] = useState(0);
  const page = wanted * PAGE_SIZE < points.length ? wanted : 0;
  const head = [by, property, useMeasureTitles().attack, "Runs without the value"];
  const sorted = points.toSorted((a, b) => b.x - a.x);
  return (
    <TablePanel
      title="Points"
      caption="A point's value and its rate come from the same runs: those that have both."
      table={() => ({
        head,
        rows: sorted.map(({ group, x, rate, missing }) => [group, Number(x.toPrecision(6)), rateCell(rate), missing]),
      })}
    >
      <Scroller label="Values of the points">
        <table className="data-table">
          <thead>
            <tr>
              {[...head.entries()].map(([column, title]) => (
                <th key={column}>{visible(title)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {sorted.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE).map(({ group, x, rate, missing }) => {
              const where = [{ factor: by, value: group }, ...covers];
              return (
                <tr key={group}>
                  <th scope="row">{visible(group)}</th>
                  <td>{compact(x)}</td>
                  <td>
                    <RateText
                      rate={rate}
                      href={href("states", { where })}
                      unknownHref={href("states", { where, only: "unknown" })}
                    />
                  </td>
                  <td>{count(missing)}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </Scroller>
      <Pager noun="points" page={page} pageSize={PAGE_SIZE} total={points.length} onPage={setPage} />
    </TablePanel>
  );
}
