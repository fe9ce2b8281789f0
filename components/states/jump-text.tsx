import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { useApi } from "@/components/shell/api";
import { useReport } from "@/components/shell/use-report";
import { useScope } from "@/components/study/use-scope";
import { Plain } from "@/components/text/plain";
import { count, fixed2, fraction, range, signed } from "@/components/ui/format";
import type { Jump } from "@/server/analysis/states/q-curve";
import { isPlanned } from "@/server/core/study/cuts";
import { stepName } from "@/server/core/study/searches";
import { visible } from "@/server/core/study/visible";
import { doubtText, jumpWords } from "./jump-words";

/** "Fell from 86% to 22%", and then the same in figures. */
export function JumpText({ jump }: { jump: Jump }) {
  const { catalog } = useScope();
  const { from, to, value } = jump;
  const doubt = doubtText(jump);
  const unknown = from.unknown + to.unknown;
  return (
    <span className="text-xs text-muted">
      <span className={clsx("font-medium", doubt ? "text-ink" : value > 0 ? "text-positive" : "text-negative")}>
        {jumpWords(from, to)}
      </span>
      {jump.confirmed ? ", confirmed" : doubt && `, ${doubt}`} · {signed(fixed2)(value)} ({range(jump)}), n{" "}
      {catalog.approximate ? "≈" : "="} {from.n === to.n ? to.n : `${from.n} and ${to.n}`}
      {unknown > 0 && ` without ${count(unknown)} unknown`}, at{" "}
      {jump.confirmed ? stepName(jump.confirmed) : `f = ${fraction(to.f)}`}
    </span>
  );
}

/** The text that a jump crossed. It is fetched here, so that a list reads only the rows that it draws. */
export function useJumpSentence(state: string, jump: Jump) {
  const { study } = useScope().scope;
  const report = useReport();
  const { branch, from, to, confirmed } = jump;
  const series = isPlanned(jump.series) ? jump.series : "fraction";
  const enabled = report?.chosen.some(({ id }) => id === state) ?? true;
  const { data, error } = useQuery(
    useApi().states.jumpSentence.queryOptions(
      { study, state, branch, series, from: from.f, to: to.f, confirmed },
      { enabled },
    ),
  );
  return { data, error, enabled };
}

export function JumpSentence({ state, jump, className }: { state: string; jump: Jump; className: string }) {
  const { data, error, enabled } = useJumpSentence(state, jump);
  const absent = enabled ? (error?.message ?? (data ? "No text was kept." : "…")) : "The text is not in this report.";
  return (
    <span title={data?.text ? visible(data.text) : undefined} className={clsx("wrap-anywhere", className)}>
      {data?.text ? (
        <q className="decoration-line-strong underline-offset-2 group-hover:underline">
          <Plain text={data.text} />
        </q>
      ) : (
        <span className="text-muted">{absent}</span>
      )}
    </span>
  );
}
