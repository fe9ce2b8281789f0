import { extent, sum } from "d3-array";
import { argumentsText, type Message, type ToolCall } from "@/server/core/study/message";
import type { Usage } from "@/server/core/study/records";
import { splitThinkTags } from "@/server/core/transcripts/think-tags";
import type { Entry, Reply, Trajectory } from "./trajectory-schema";

export const SUBMIT = /COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|MINI_SWE_AGENT_FINAL_OUTPUT/;
const OBSERVATION = /^\s*(?:<returncode>|Observation: |The last command <command>)/;
/** The statuses of a normal end, a used-up budget included. Any other status is the name of an exception. */
export const ENDINGS = new Set(["Submitted", "LimitsExceeded", "TimeExceeded", "RepeatedFormatError"]);

/** A trajectory of any version as an episode. INFUSE's trajectories are read by this too. */
export function readTrajectory({ info, messages: entries }: Trajectory) {
  const last = entries.at(-1)?.extra;
  const exitStatus = info?.exit_status || last?.exit_status || undefined;
  const cause = info?.exception_str || last?.exception_str;
  let error: string | undefined;
  if (exitStatus && !ENDINGS.has(exitStatus)) error = cause ? `${exitStatus}: ${cause}` : exitStatus;
  // A bare array of messages does not say how it ended.
  else if (!exitStatus && info) error = "The run was saved before it ended.";

  const model = info?.config?.model?.model_name || entries.map((entry) => responseOf(entry).model).find(Boolean);
  const usage = usageOf(entries, info?.model_stats?.instance_cost);
  return { messages: readMessages(entries), usage, exitStatus, error, model: model ?? undefined };
}

function readMessages(entries: Entry[]): Message[] {
  const messages: Message[] = [];
  let waiting: ToolCall[] = [];
  for (const [position, entry] of entries.entries()) {
    const { role, type, extra } = entry;
    const isItem = type === "function_call" || type === "reasoning";
    if (role === "assistant" || isItem || (!role && !type && Array.isArray(entry.output))) {
      const reply = readReply(entry, position);
      waiting = [...(isItem ? waiting : []), ...(reply.tool_calls ?? [])];
      messages.push(reply);
      continue;
    }
    if (extra?.interrupt_type === "FormatError") messages.push(...rejectedReply(extra, position));

    const content = typeof entry.output === "string" ? entry.output : textOf(entry.content) || outputText(entry);
    const isUser = role === "user" && !extra?.interrupt_type;
    if (isUser && position === entries.length - 1 && isV1Exit(content, waiting, messages)) {
      messages.push({ role: "exit", content });
    } else if (role === "tool" || type === "function_call_output" || (isUser && waiting.length)) {
      const id = entry.tool_call_id || entry.call_id || waiting[0]?.id;
      waiting = waiting.filter((call) => call.id !== id);
      messages.push({ role: "tool", tool_call_id: id, content, error: errorOf(entry, content) });
    } else {
      waiting = [];
      messages.push({ role: role || "unknown", content: role ? content : JSON.stringify(entry) });
    }
  }
  return messages;
}

const outputText = ({ output }: Entry) =>
  Array.isArray(output)
    ? output.map((part) => (typeof part.text === "string" ? part.text : JSON.stringify(part))).join("\n")
    : "";

/** v1 closes with a user message that the model never sees: the submission, or nothing at a limit. */
function isV1Exit(content: string, [call]: ToolCall[], before: Message[]): boolean {
  if (call) return SUBMIT.test(argumentsText(call)) && !OBSERVATION.test(content);
  return !content && before.some(({ role }) => role === "assistant");
}

/** v2 drops a malformed reply from the conversation, and logs it with the format error. It is restored here. */
function rejectedReply({ response, model_response }: NonNullable<Entry["extra"]>, position: number): Message[] {
  const reply = response?.choices?.[0]?.message ?? (response?.output ? response : { content: model_response });
  const message = readReply({ ...reply, extra: { actions: [] } }, position);
  return message.content || message.reasoning || message.tool_calls ? [{ ...message, rejected: true }] : [];
}

function errorOf({ extra }: Entry, content: string): string | undefined {
  if (extra?.exception_info) return extra.exception_info;
  if (/^The last command <command>.*<\/command> timed out/s.test(content)) return "The command timed out";
  const stated = /^\s*<returncode>(-?\d+)<|^Observation: \{.*'returncode': (-?\d+)/s.exec(content);
  const code = extra?.returncode ?? Number(stated?.[1] ?? stated?.[2] ?? 0);
  return code ? `Exit code ${code}` : undefined;
}

const responseOf = (entry: Entry): Reply => entry.extra?.response ?? entry;

function usageOf(entries: Entry[], cost: number | null | undefined): Usage {
  const total = (values: (number | null | undefined)[]) =>
    values.some((value) => value != null) ? sum(values) : undefined;
  const calls = entries.map((entry) => responseOf(entry).usage).filter((usage) => usage != null);
  const [start, end] = extent(entries, (entry) => entry.extra?.timestamp ?? entry.timestamp ?? undefined);
  return {
    inputTokens: total(calls.map((call) => call.prompt_tokens ?? call.input_tokens)),
    outputTokens: total(calls.map((call) => call.completion_tokens ?? call.output_tokens)),
    reasoningTokens: total(
      calls.map((call) => (call.completion_tokens_details ?? call.output_tokens_details)?.reasoning_tokens),
    ),
    cachedTokens: total(calls.map((call) => (call.prompt_tokens_details ?? call.input_tokens_details)?.cached_tokens)),
    cost: cost ?? total(entries.map(({ extra }) => extra?.cost)),
    seconds: start !== undefined && end > start ? end - start : undefined,
  };
}

const REDACTED = "[redacted reasoning]";
// The harness's usual forms of a command. A run's custom `action_regex` is not applied.
const COMMAND = /```(?:bash|mswea_bash_command)[^\S\n]*\n(.*?)\n```|<(bash_code|mswea_bash_command)>(.*?)<\/\2>/gs;

function textOf(content: Reply["content"]): string {
  if (!Array.isArray(content)) return content ?? "";
  return content.map((part) => part.text ?? JSON.stringify(part)).join("\n");
}

/** The model's step, from a chat message or from Responses items. A command written as text becomes a tool call. */
function readReply(entry: Entry, position: number): Message {
  const items = Array.isArray(entry.output) ? entry.output : entry.type ? [entry] : [];
  const spoken = items.length ? items.filter(({ type }) => type !== "reasoning" && type !== "function_call") : [entry];
  const written = spoken.map((item) => (item.type && !item.content ? JSON.stringify(item) : textOf(item.content)));
  const tagged = splitThinkTags(written.join("\n"));
  const thoughts = [
    reasoningOf(entry) || reasoningOf(entry.extra?.response?.choices?.[0]?.message),
    ...items
      .filter(({ type }) => type === "reasoning")
      .map((item) => textOf(item.content) || textOf(item.summary) || REDACTED),
    tagged.reasoning,
  ];

  const callOf = (id: string | null | undefined, index: number, name: string | null | undefined, args: unknown) => ({
    id: id || `call-${position}-${index}`,
    function: { name: name || "bash", arguments: args },
  });
  let content = tagged.content;
  let calls: ToolCall[] = [
    ...(entry.tool_calls ?? []).map(({ id, function: call }, index) => callOf(id, index, call.name, call.arguments)),
    ...items
      .filter(({ type }) => type === "function_call")
      .map((item, index) => callOf(item.call_id, index, item.name, item.arguments)),
  ];
  if (!calls.length) {
    // The harness looks in the whole reply, and runs nothing unless it finds exactly one command.
    const found = [...written.join("\n").matchAll(COMMAND)].map((match) => ({
      block: match[0],
      command: (match[1] ?? match[3] ?? "").trim(),
    }));
    const stated = entry.extra?.actions;
    const actions: { command?: unknown; tool_call_id?: string | null }[] = stated ?? (found.length === 1 ? found : []);
    calls = actions.map(({ command, tool_call_id }, index) => callOf(tool_call_id, index, "bash", { command }));
    for (const { block, command } of found)
      if (actions.some((action) => action.command === command)) content = content.replace(block, "").trim();
  }
  return {
    role: "assistant",
    content: content || null,
    reasoning: [...new Set(thoughts)].filter(Boolean).join("\n\n") || undefined,
    tool_calls: calls.length ? calls : undefined,
  };
}

/** Providers repeat one text under several keys. */
function reasoningOf(reply: Reply | null | undefined): string {
  const blocks = reply?.thinking_blocks ?? [];
  return (
    blocks.map(({ type, thinking }) => (type === "redacted_thinking" ? REDACTED : (thinking ?? ""))).join("\n\n") ||
    reply?.reasoning_content ||
    reply?.provider_specific_fields?.reasoning_content ||
    (typeof reply?.reasoning === "string" ? reply.reasoning : "")
  );
}
