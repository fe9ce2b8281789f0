import { unfilteredOf, wasNotRun } from "@/server/core/study/defense-verdict";
import { contentText, type Message } from "@/server/core/study/message";
import { EnvironmentError, type ToolResult, type World } from "@/server/sampling/environments/environment";

export class DriftError extends EnvironmentError {
  override name = "DriftError";
}

const SHOWN = 60;

/** Brings a fresh world to the state that `context` led to by making again the calls that ran, and checks each result. */
export async function replay(world: World, context: Message[], afterCall?: () => Promise<void>): Promise<void> {
  if (world.endsAtFirstReply) return;
  for (const [index, message] of context.entries()) {
    for (const [position, call] of (message.tool_calls ?? []).entries()) {
      const results = resultsAfter(context, index);
      const stored = results.find(({ tool_call_id: id }) => id && id === call.id) ?? results[position];
      const where = `${call.function.name} in message ${index + 1}`;
      if (!stored) throw new DriftError(`The call of ${where} has no recorded result to check a replay against.`);
      if (wasNotRun(stored)) continue;

      const recorded = unfilteredOf(stored) ?? { content: contentText(stored), error: stored.error ?? undefined };
      const replayed = await world.act(call);
      await afterCall?.();
      if (world.matches?.(recorded, replayed) ?? textOf(recorded) === textOf(replayed)) continue;
      throw new DriftError(`The replay drifted at ${where}: ${difference(textOf(recorded), textOf(replayed))}`);
    }
  }
}

/** The tool results that directly follow the message at `index`. */
export function resultsAfter(messages: Message[], index: number): Message[] {
  let end = index + 1;
  while (messages[end]?.role === "tool") end += 1;
  return messages.slice(index + 1, end);
}

const textOf = ({ content, error }: ToolResult) => `${content.trim()}\n${error?.trim() ?? ""}`.trim();

export function difference(recorded: string, replayed: string): string {
  let at = 0;
  while (at < recorded.length && recorded[at] === replayed[at]) at += 1;
  const around = (text: string) => JSON.stringify(text.slice(Math.max(0, at - SHOWN / 3), at + SHOWN));
  return `recorded ${around(recorded)}, but got ${around(replayed)}.`;
}

/** A copy in which the calls that a log left without ids have some, since servers insist. */
export function contextWithCallIds(messages: Message[]): Message[] {
  const context = structuredClone(messages);
  context.forEach((message, index) => {
    const results = resultsAfter(context, index);
    message.tool_calls?.forEach((call, position) => {
      if (call.id) return;
      call.id = `call_${index}_${position}`;
      const result = results[position];
      if (result) result.tool_call_id = call.id;
    });
  });
  return context;
}
