import { valueLabel } from "@/components/benchmark/group-label";
import { QuickFork } from "@/components/runs/quick-fork";
import { useScope } from "@/components/study/use-scope";
import { Link } from "@/components/ui/link";
import { OutcomeTag } from "@/components/ui/outcome-mark";
import { Scroller } from "@/components/ui/panel";
import { own } from "@/server/study/own";
import { visible } from "@/server/study/visible";
import type { ListedRun } from "./run-list";

export function RunTable({ by, runs, withForks }: { by: string[]; runs: ListedRun[]; withForks: boolean }) {
  const { scope, catalog, href } = useScope();
  const has = (factor: string) => catalog.factors.some(({ name }) => name === factor);
  const factors = [...new Set(["task", "scenario", ...by])].filter(has);
  return (
    <Scroller label="The runs">
      <table className="data-table">
        <thead>
          <tr>
            {!has("task") && <th scope="col">State</th>}
            {factors.map((factor) => (
              <th key={factor} scope="col">
                {visible(factor)}
              </th>
            ))}
            <th scope="col">Outcomes</th>
            <th scope="col">Turns</th>
            <th scope="col">Transcript</th>
            {withForks && (
              <th scope="col">
                <span className="sr-only">Fork</span>
              </th>
            )}
          </tr>
        </thead>
        <tbody>
          {runs.map(({ state, branch, hasSiblings, outcomes, turns, fork, ...run }) => (
            <tr key={`${state}\n${branch}`} className="[&>td]:py-1 [&>td]:align-middle">
              {!has("task") && <td className="wrap-anywhere">{visible(state)}</td>}
              {factors.map((factor) => (
                <td key={factor}>{valueLabel(own(run.factors, factor) ?? null)}</td>
              ))}
              <td>
                <span className="flex flex-wrap gap-x-3 text-xs">
                  {outcomes.map(({ title, value }) => (
                    <OutcomeTag key={title} name={title} value={value} />
                  ))}
                </span>
              </td>
              <td>{turns ?? <span className="text-muted">unknown</span>}</td>
              <td className="whitespace-nowrap">
                <Link href={href("reader", { state, a: branch })} title={visible(state)} className="link">
                  <span className="in-data-absent:hidden">Read{hasSiblings && ` branch ${visible(branch)}`}</span>
                  <span className="hidden text-muted in-data-absent:inline">not in this report</span>
                </Link>
              </td>
              {withForks && (
                <td>
                  {"ready" in fork ? (
                    <QuickFork source={{ study: scope.study, state, branch }} offer={fork.ready} />
                  ) : (
                    <p className="ml-auto max-w-64 text-right text-xs text-muted">{visible(fork.reason)}</p>
                  )}
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
