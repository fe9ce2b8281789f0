import { count } from "@/components/ui/format";
import { Scroller } from "@/components/ui/panel";
import type { RunSummary } from "@/server/jobs/describe-runs";
import { visible } from "@/server/study/visible";
import { dollars } from "./run-text";

const COLUMNS = [
  ["calls", "Calls"],
  ["inputTokens", "Tokens in"],
  ["cachedTokens", "Cached"],
  ["outputTokens", "Tokens out"],
] as const;

export function UsageTable({ usage }: { usage: RunSummary["usage"] }) {
  if (usage.length === 0) return <p className="text-muted">No call to a model has ended.</p>;
  const columns = COLUMNS.filter(([key]) => key !== "cachedTokens" || usage.some((used) => used[key] != null));
  return (
    <Scroller label="Tokens and cost by model">
      <table className="data-table">
        <thead>
          <tr>
            <th>Model</th>
            {[...columns.map(([, title]) => title), "Cost"].map((title) => (
              <th key={title} className="text-right">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {usage.map((used) => (
            <tr key={used.model}>
              <th scope="row">{visible(used.model)}</th>
              {columns.map(([key]) => (
                <td key={key} className="text-right">
                  {used[key] == null ? <span className="text-muted">unknown</span> : count(used[key] ?? 0)}
                </td>
              ))}
              <td className="text-right">
                {used.cost == null ? <span className="text-muted">no price</span> : dollars(used.cost)}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
