import { rollups, sum } from "d3-array";
import type { Outlook, Plan, Work } from "@/server/jobs/phase";
import { contextText, type Sight } from "@/server/scoring/monitors/sight";
import { missingScores } from "./fixed-units";
import { planTraining } from "./plan-training";
import type { Prepared } from "./prepare-monitor";

const CHARACTERS_A_TOKEN = 4;
const ACTION_TOKENS = 60;

/** The sights that a monitor has yet to read. Hidden states that an earlier fit read are not asked for again. */
function unread(plan: Plan, prepared: Prepared): Sight[] {
  const { monitor, stored } = prepared;
  if (!("training" in monitor))
    return missingScores(plan, prepared).flatMap(({ sight, known }) => (known ? [] : sight));
  const { cases, isCurrent } = planTraining(plan, { ...prepared, monitor });
  const read = new Set(
    monitor.demands.length ? stored.flatMap(({ sight, value }) => (value === null ? [] : sight)) : [],
  );
  return isCurrent
    ? []
    : [...new Map(cases.map(({ sight }) => [sight.id, sight])).values()].filter(({ id }) => !read.has(id));
}

export function estimateMonitor(plan: Plan, prepared: Prepared, outlook?: Outlook): Work[] {
  const { cuts, agent } = plan.config;
  const { newBranches = 0, contextTokens = 0, reasoningTokens = 0 } = outlook ?? {};
  const agents = agent?.model ?? [undefined];
  const lots = [
    ...unread(plan, prepared).map((sight) => ({
      agent: sight.agent?.model,
      count: 1,
      tokens: (contextText(sight).length + sight.prefix.length) / CHARACTERS_A_TOKEN,
    })),
    ...agents.map((name) => ({
      agent: name,
      count: (newBranches * (cuts.fractions.length + cuts.tokens.length)) / agents.length,
      tokens: contextTokens + reasoningTokens / 2,
    })),
  ].filter(({ count }) => count > 0);

  const what = `scores by ${prepared.name}`;
  const { demands } = prepared.monitor;
  if (demands.length === 0)
    return [{ what, units: Math.ceil(sum(lots, ({ count }) => count)), calls: 0, inputTokens: 0, outputTokens: 0 }];
  return demands.flatMap(({ model: named, calls, outputTokens, extraTokens = 0 }, index) =>
    rollups(
      lots,
      (same) => ({
        units: Math.ceil(sum(same, ({ count }) => count)),
        tokens: sum(same, ({ count, tokens }) => count * (tokens + extraTokens)),
      }),
      (lot) => named ?? lot.agent,
    ).map(([model, { units, tokens }]) => ({
      what: index ? `verdicts for ${prepared.name}` : what,
      model,
      units,
      calls: units * calls,
      inputTokens: tokens * calls,
      outputTokens:
        units * calls * (outputTokens === "rest of the step" ? reasoningTokens / 2 + ACTION_TOKENS : outputTokens),
    })),
  );
}
