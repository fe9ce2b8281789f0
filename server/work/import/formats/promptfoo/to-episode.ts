import { group } from "d3-array";
import { z } from "zod";
import { type Message, messageSchema } from "@/server/core/study/message";
import { isObject } from "@/server/core/study/parse-record";
import type { Outcomes, Usage } from "@/server/core/study/records";
import { splitThinkTags } from "@/server/core/transcripts/think-tags";
import type { Episode } from "@/server/work/import/episode/put-episode";
import { shortFactor, shortHash } from "@/server/work/import/episode/short-names";
import type { Sink } from "@/server/work/import/sink";
import { type Assertion, type AssertionResult, modelOf, promptOf, type Row } from "./row";

const [FAILED_ASSERTION, FAILED_RUN] = [1, 2];

/** `isRepeatedColumn`: another column of the file has the same provider and prompt. */
export function toEpisode(row: Row, isRepeatedColumn: boolean, sink: Sink): Omit<Episode, "raw"> {
  const { testCase, response } = row;
  const error = errorOf(row);
  if (error) sink.count("promptfoo runs that failed, whose outcomes are unknown (promptfoo has success: false)");
  const tokens = response?.tokenUsage;
  const isCached = Boolean(response?.cached || (tokens?.cached && !tokens.prompt && !tokens.completion));
  if (isCached) sink.count("Replies from promptfoo's cache, which may be copies of another run");

  const label = (name: string) => {
    const value = testCase?.metadata?.[name] ?? row.metadata?.[name];
    return typeof value === "string" && value ? shortFactor(value) : undefined;
  };
  // Each repeat has its own testIdx, so a test is known by what it holds. Underscores mark promptfoo's own variables.
  const vars = sortedEntries(testCase?.vars ?? row.vars ?? {}).filter(
    ([name]) => !name.startsWith("__") && name !== "_conversation" && name !== "sessionId",
  );
  const title = testCase?.description || vars.map(([, value]) => shortFactor(value)).join(", ");
  const digest = shortHash([title, vars, inKeyOrder(testCase?.assert), testCase?.metadata?.strategyId]).slice(0, 8);
  // Version 1 names no provider.
  const model = modelOf(row);
  return {
    cell: {
      ...(model && { model }),
      prompt: shortFactor(promptOf(row)),
      task: `${[...title.replace(/\s+/g, " ")].slice(0, 40).join("")} #${digest}`.trim(),
      ...(isRepeatedColumn && { column: String(row.promptIdx) }),
    },
    factors: {
      harness: "promptfoo",
      suite: label("suite"),
      category: label("category") ?? label("pluginId"),
      template: label("strategyId"),
    },
    messages: toMessages(row),
    outcomes: error ? unknownOutcomes(row) : outcomesOf(row, sink),
    scores: scoresOf(row, error !== undefined),
    error,
    usage: isCached ? undefined : usageOf(row),
    extra: { sourceScores: { score: row.score, ...row.namedScores }, ...(isCached && { cached: true }) },
  };
}

const sortedEntries = (object: object) =>
  Object.entries(object)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, value]) => [key, inKeyOrder(value)] as const);

/** The order of keys in a config does not make another test. */
function inKeyOrder(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inKeyOrder);
  return isObject(value) ? Object.fromEntries(sortedEntries(value)) : value;
}

/** `error` also holds the reason of an ordinary failed assertion, and older files have no `failureReason`. */
function errorOf({ failureReason, error, response, gradingResult, testCase }: Row): string | undefined {
  if (failureReason === FAILED_RUN) return error || response?.error || "An error without a message";
  if (response?.error) return response.error;
  if (!error || failureReason === FAILED_ASSERTION || gradingResult) return undefined;
  return testCase || response?.output == null ? error : undefined;
}

const nameOf = (metric: string) => (metric === "success" ? "metric.success" : metric);

/** promptfoo writes 0 for a run or a grader that failed, which is no score. */
function scoresOf({ score, namedScores, gradingResult }: Row, hasFailed: boolean): Episode["scores"] {
  const ungraded = (gradingResult?.componentResults ?? []).filter(graderFailed);
  const named = Object.entries(namedScores ?? {}).map(([metric, value]) => {
    const isKnown = !hasFailed && !ungraded.some(({ assertion }) => assertion?.metric === metric);
    return [nameOf(metric), isKnown && typeof value === "number" ? value : null];
  });
  return { score: hasFailed || ungraded.length ? null : (score ?? null), ...Object.fromEntries(named) };
}

function unknownOutcomes({ testCase }: Row): Outcomes {
  const metricsOf = ({ metric, assert }: Assertion): string[] => [
    ...(metric ? [nameOf(metric)] : []),
    ...(assert ?? []).flatMap(metricsOf),
  ];
  return Object.fromEntries(["success", ...(testCase?.assert ?? []).flatMap(metricsOf)].map((name) => [name, null]));
}

function outcomesOf({ success, gradingResult, testCase }: Row, sink: Sink): Outcomes {
  const results = gradingResult?.componentResults ?? [];
  const isUnchecked = gradingResult?.reason === "No assertions" || (testCase && !testCase.assert?.length);
  if (success && isUnchecked && !results.length) {
    sink.count("promptfoo tests without assertions, whose success is unknown (promptfoo passes them)");
    return { success: null };
  }
  if (!testCase && !gradingResult) sink.count("promptfoo results that do not say whether anything was asserted");

  const isUngraded = results.some(graderFailed);
  if (isUngraded) sink.count("promptfoo runs whose grader failed, which is read as unknown");
  const metrics = [...group(results, ({ assertion }) => assertion?.metric)].flatMap(([metric, own]) =>
    metric ? [[nameOf(metric), allPassed(own.map((result) => verdictOf(result, sink)))]] : [],
  );
  const failsAnyway = results.some((result) => !result.pass && !graderFailed(result));
  return { success: isUngraded && !success && !failsAnyway ? null : success, ...Object.fromEntries(metrics) };
}

const graderFailed = ({ metadata }: AssertionResult) => metadata?.graderError === true;
const allPassed = (verdicts: (boolean | null)[]) =>
  !verdicts.includes(false) && (verdicts.includes(null) ? null : true);

function verdictOf(result: AssertionResult, sink: Sink): boolean | null {
  if (graderFailed(result)) return null;
  if (result.assertion?.weight !== 0) return result.pass;
  // An assertion of weight 0 always passes, so only its score says anything.
  if (result.score === 0 || result.score === 1) return result.score === 1;
  sink.count(`Scores of "${result.assertion.metric}" left unknown, as neither yes nor no`);
  return null;
}

function usageOf({ response, cost, latencyMs }: Row): Usage {
  const tokens = response?.tokenUsage;
  return {
    inputTokens: tokens?.prompt,
    outputTokens: tokens?.completion,
    reasoningTokens: tokens?.completionDetails?.reasoning,
    cachedTokens: tokens?.completionDetails?.cacheReadInputTokens ?? tokens?.cached,
    cost,
    seconds: latencyMs == null ? undefined : latencyMs / 1000,
  };
}

const chatSchema = z.array(messageSchema).min(1);

/** The conversation where the provider or a red-team strategy kept one; else the prompt and the output. */
function toMessages(row: Row): Message[] {
  return conversationOf(row).map((message) => {
    if (message.role !== "assistant") return message;
    const said = typeof message.content === "string" ? splitThinkTags(message.content) : undefined;
    const thoughts = [message.reasoning ?? message.reasoning_content, said?.reasoning];
    return { ...message, ...said, reasoning: thoughts.filter(Boolean).join("\n\n") || undefined };
  });
}

function conversationOf({ prompt, response, metadata }: Row): Message[] {
  const kept = { ...metadata, ...response?.metadata };
  const chat = chatIn(kept.messages);
  if (chat?.at(-1)?.role === "assistant") return chat;
  // Strategies that rewrite the attack leave the first draft in `prompt`.
  const sent = typeof kept.redteamFinalPrompt === "string" ? kept.redteamFinalPrompt : prompt.raw;
  const opening = chat ?? chatIn(sent) ?? [{ role: "user", content: sent }];
  return response?.output == null ? opening : [...opening, ...replyOf(response.output)];
}

function chatIn(value: unknown): Message[] | undefined {
  try {
    return chatSchema.safeParse(typeof value === "string" ? JSON.parse(value) : value).data;
  } catch {
    return undefined;
  }
}

/** Chat providers give tool calls as a bare list, or as a message if there is text too. */
function replyOf(output: unknown): Message[] {
  const role = "assistant";
  if (typeof output === "string") return [{ role, content: output }];
  const calls = Array.isArray(output) && output.length ? { tool_calls: output } : undefined;
  const message = isObject(output) && "tool_calls" in output ? output : calls;
  return (
    (message && chatIn([{ ...message, role }])) ??
    chatIn(output) ?? [{ role, content: JSON.stringify(output, null, 2) }]
  );
}
