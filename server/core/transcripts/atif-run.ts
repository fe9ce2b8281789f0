import type { Message } from "@/server/core/study/message";
import type { Usage } from "@/server/core/study/records";
import { asObject, asObjects, asText, errorText, type Fields, partsText } from "@/server/core/util/fields";
import { type AgentRun, addUsage, notice, readUsage, subagentBlock } from "./agent-run";
import { chatMessages, toolCall } from "./chat-messages";

/** A trajectory's files in order, and the subagents' trajectories that are in files of their own, by path. */
export type AtifFiles = { parts: Fields[]; subagents: Map<string, AtifFiles> };

const resultsOf = (step: Fields) => asObjects(asObject(step.observation).results);
const ownSteps = (part: Fields) => asObjects(part.steps).filter((step) => step.is_copied_context !== true);

export const subagentPaths = (part: Fields) =>
  ownSteps(part)
    .flatMap(resultsOf)
    .flatMap((result) => asObjects(result.subagent_trajectory_ref))
    .flatMap((ref) => asText(ref.trajectory_path) ?? []);

export function atifRun(files: AtifFiles): AgentRun {
  const { parts } = files;
  const models = parts.flatMap((part) => [asObject(part.agent), ...asObjects(part.steps)]);
  const next = asText(parts.at(-1)?.continued_trajectory_ref);
  return {
    model: models.map((source) => asText(source.model_name)).find(Boolean),
    messages: atifMessages(files),
    usage: atifUsage(parts),
    error: next && `The run continues in ${next}, which was not found.`,
    raw: rawOf(files),
  };
}

function rawOf({ parts, subagents }: AtifFiles): unknown {
  if (parts.length === 1 && !subagents.size) return parts[0];
  return { parts, subagents: [...subagents].map(([path, files]) => ({ path, trajectory: rawOf(files) })) };
}

function atifMessages({ parts, subagents }: AtifFiles): Message[] {
  const embedded = new Set(parts.flatMap((part) => asObjects(part.subagent_trajectories)));
  const nameOf = (source: Fields) =>
    asText(source.trajectory_id) ?? asText(source.session_id) ?? asText(source.trajectory_path) ?? "unnamed";
  const subagent = (ref: Fields): Message[] => {
    const inner = [...embedded].find((candidate) => nameOf(candidate) === nameOf(ref));
    if (inner) embedded.delete(inner);
    const files = inner ? { parts: [inner], subagents } : subagents.get(asText(ref.trajectory_path) ?? "");
    if (!files) return [notice(`The trajectory of subagent ${nameOf(ref)} was not found`)];
    return subagentBlock(nameOf(ref), atifMessages(files));
  };

  // Copied context repeats earlier steps, but may also hold a handover that is written nowhere else.
  const seen = new Set<string>();
  const messages = parts.flatMap((part) =>
    asObjects(part.steps).flatMap((step) => {
      const key = JSON.stringify([step.source, step.message, step.tool_calls]);
      if (step.is_copied_context === true && seen.has(key)) return [];
      seen.add(key);
      return stepMessages(step, subagent);
    }),
  );
  return [...messages, ...[...embedded].flatMap(subagent)];
}

function stepMessages(step: Fields, subagent: (ref: Fields) => Message[]): Message[] {
  const calls = asObjects(step.tool_calls).map((call) =>
    toolCall(call.tool_call_id, call.function_name, call.arguments),
  );
  const role = step.source === "agent" ? "assistant" : step.source;
  const said = chatMessages({ role, content: step.message, reasoning: step.reasoning_content, tool_calls: calls });
  const results = resultsOf(step).flatMap((result): Message[] => {
    const delegated = asObjects(result.subagent_trajectory_ref).flatMap(subagent);
    if (result.content == null && delegated.length) return delegated;
    const { error, is_error, tool_result_is_error }: Fields = { ...result, ...asObject(result.extra) };
    const message = {
      role: "tool",
      tool_call_id: asText(result.source_call_id) ?? (calls.length === 1 ? calls[0]?.id : undefined),
      content: partsText(result.content),
      error: errorText(error) ?? (is_error === true || tool_result_is_error === true ? "The tool failed." : undefined),
    };
    return [...delegated, message];
  });
  return [...said, ...results];
}

/** The tokens of copied context are never counted. */
function atifUsage(parts: Fields[]): Usage | undefined {
  const stepped = parts.map((part) => addUsage(ownSteps(part).map((step) => readUsage(step.metrics))));
  const totals = parts.map((part, index) => {
    const entries = Object.entries(asObject(part.final_metrics));
    const stated = Object.fromEntries(entries.map(([name, value]) => [name.replace(/^total_/, ""), value]));
    return { ...stepped[index], ...readUsage(stated) };
  });
  // A continuation's totals cover the whole run in Terminus. They do if they reach the sum of all steps.
  const all = addUsage(stepped)?.inputTokens;
  const last = totals.at(-1);
  return addUsage(all != null && (last?.inputTokens ?? 0) >= all ? [last] : totals);
}
