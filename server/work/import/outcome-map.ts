import { own } from "@/server/core/study/own";
import type { Outcomes } from "@/server/core/study/records";
import { UserError } from "@/server/core/study/user-error";
import type { ColumnMap } from "./columns";
import { roleOf, withoutMessages } from "./columns";

type Rule = { written: string; kind?: string; target: string; source: string; inverts: boolean };

type LoggedRun = { outcomes: Outcomes; scores?: Record<string, number | null>; monitors?: string[] };

/**
 * What `--map outcome:attack=security` and `--map score:monitor=suspicion` do to the logged runs of one import. A `!`
 * before the source inverts an outcome and negates a score. Labels are not mapped.
 */
export class OutcomeMap {
  private readonly rules: Rule[];
  private readonly seen = { outcome: new Set<string>(), score: new Set<string>() };

  constructor(map: ColumnMap) {
    this.rules = withoutMessages(map).map(([role, column]) => {
      const { kind, name = "" } = roleOf(role) ?? {};
      const text = column.trim();
      return {
        written: `${role}=${column}`,
        kind,
        target: name,
        source: text.replace(/^!/, ""),
        inverts: text[0] === "!",
      };
    });
  }

  /** A run's outcomes and its scores by monitor. A score that becomes a monitor is no outcome, unless mapped as both. */
  applyToRun({ outcomes, scores = {}, monitors = [] }: LoggedRun) {
    const mapped = new Map<string, number | null>();
    for (const name of Object.keys(scores)) this.seen.score.add(name);
    for (const name of monitors) if (!this.maps("score", name)) mapped.set(name, own(scores, name) ?? null);
    for (const { kind, target, source, inverts } of this.rules) {
      const value = kind === "score" ? own(scores, source) : undefined;
      if (value !== undefined) setOnce(mapped, "score", target, value && inverts ? -value : value);
    }
    const kept = Object.entries(outcomes).filter(([name]) => !this.isMonitor(name, monitors));
    return { outcomes: this.apply(Object.fromEntries(kept)), scores: mapped };
  }

  /** Whether the score is only read as a monitor, given those that the format knows to be one. */
  isMonitor(name: string, monitors: string[]): boolean {
    return (monitors.includes(name) || this.maps("score", name)) && !this.maps("outcome", name);
  }

  /** `--map outcome:NAME=NAME` is how a user says that a score is yes or no, where its values leave that in doubt. */
  confirms(name: string): boolean {
    return this.rules.some(({ kind, target, source }) => kind === "outcome" && target === name && source === name);
  }

  /** The outcomes with the mapped ones added. Unknown stays unknown, and a run without the source is left alone. */
  apply(outcomes: Outcomes): Outcomes {
    for (const name of Object.keys(outcomes)) this.seen.outcome.add(name);
    const mapped = new Map<string, boolean | null>();
    for (const { kind, target, source, inverts } of this.rules) {
      const value = kind === "outcome" ? own(outcomes, source) : undefined;
      if (value !== undefined) setOnce(mapped, "outcome", target, value === null ? null : value !== inverts);
    }
    return { ...outcomes, ...Object.fromEntries(mapped) };
  }

  /** Call after the last run. */
  checkAllMatched(): void {
    for (const { written, kind, source } of this.rules) {
      if (kind !== "outcome" && kind !== "score")
        throw new UserError(`--map ${written} matches nothing. It applies to tables, and this import has none.`);
      const seen = this.seen[kind];
      if (seen.has(source)) continue;
      const known = seen.size
        ? `The logs' ${kind}s are: ${[...seen].join(", ")}`
        : `It applies to tables and to logs with ${kind === "score" ? "scores" : "verdicts"}, and this import has neither.`;
      throw new UserError(`--map ${written} matches no ${kind}. ${known}`);
    }
  }

  private maps(kind: "outcome" | "score", source: string): boolean {
    return this.rules.some((rule) => rule.kind === kind && rule.source === source);
  }
}

function setOnce<T>(values: Map<string, T>, kind: string, name: string, value: T): void {
  if (values.has(name) && values.get(name) !== value)
    throw new UserError(`Two --map options give one run different values of the ${kind} "${name}". Keep one.`);
  values.set(name, value);
}
