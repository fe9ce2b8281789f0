import { rollups, sum } from "d3-array";
import { contextText, type MonitorInput } from "@/server/sampling/scoring/monitors/monitor-input";
import { scoredFractions } from "@/server/work/jobs/plan/config";
import type { Plan } from "@/server/work/jobs/plan/plan";
import type { Forecast, Work } from "@/server/work/jobs/runner/phase";
import { missingScores } from "./fixed-units";
import { BATCH } from "./local-work";
import { planTraining } from "./plan-training";
import type { Prepared } from "./prepare-monitor";

const CHARACTERS_A_TOKEN = 4;
const ACTION_TOKENS = 60;

/** The inputs that a run would work on. One that an earlier run has read costs no call. */
export function inputsDue(plan: Plan, prepared: Prepared): { input: MonitorInput; isRead: boolean }[] {
  const { monitor, stored } = prepared;
  if (!("training" in monitor))
    return missingScores(plan, prepared).map(({ input, known }) => ({ input, isRead: known !== undefined }));
  const { cases, isCurrent } = planTraining(plan, { ...prepared, monitor });
  if (isCurrent) return [];
  const read = new Set(stored.flatMap(({ sight: input, value }) => (value === null ? [] : input)));
  return [...new Map(cases.map(({ input }) => [input.id, { input, isRead: read.has(input.id) }])).values()];
}

/** Every prefix of a branch still to be sampled counts as an input of its own. Fitting is left out. */
export function estimateMonitor(
  plan: Plan,
  prepared: Prepared,
  forecast?: Forecast,
  due = inputsDue(plan, prepared),
): Work[] {
  const { cuts, positions, agent } = plan.config;
  const { newBranches = 0, contextTokens = 0, reasoningTokens = 0, actionTokens = ACTION_TOKENS } = forecast ?? {};
  const agents = agent?.model ?? [undefined];
  const groups = [
    ...due.map(({ input, isRead }) => ({
      isRead,
      agent: input.agent?.model,
      count: 1,
      tokens: (contextText(input).length + input.prefix.length) / CHARACTERS_A_TOKEN,
    })),
    ...agents.map((name) => ({
      isRead: false,
      agent: name,
      count:
        (newBranches * (scoredFractions(cuts).length + new Set([...cuts.tokens, ...positions]).size)) / agents.length,
      tokens: contextTokens + reasoningTokens / 2,
    })),
  ].filter(({ count }) => count > 0);

  const what = `scores by ${prepared.name}`;
  const { monitor } = prepared;
  const { demands } = monitor;
  if (demands.length === 0) {
    const isBatched = monitor.isLocal || "training" in monitor;
    const units = Math.ceil(sum(groups, ({ count }) => count) / (isBatched ? BATCH : 1));
    return [{ what: isBatched ? `${what}, ${BATCH} a unit` : what, units, calls: 0, inputTokens: 0, outputTokens: 0 }];
  }
  return demands.flatMap(({ model: named, calls, outputTokens, extraTokens = 0 }, index) =>
    rollups(
      groups,
      (same) => {
        const unread = same.filter(({ isRead }) => !isRead);
        return {
          units: Math.ceil(sum(same, ({ count }) => count)),
          asked: Math.ceil(sum(unread, ({ count }) => count)),
          tokens: sum(unread, ({ count, tokens }) => count * (tokens + extraTokens)),
        };
      },
      (group) => named ?? group.agent,
    ).map(([model, { units, asked, tokens }]) => ({
      what: index ? `verdicts for ${prepared.name}` : what,
      model,
      units,
      calls: asked * calls,
      inputTokens: tokens * calls,
      outputTokens:
        asked * calls * (outputTokens === "rest of the step" ? reasoningTokens / 2 + actionTokens : outputTokens),
    })),
  );
}
