import { verdictsOf } from "@/server/study/defense-verdict";
import type { Message } from "@/server/study/message";

// The error of a model server, a monitor or a sandbox may name a host, a path or a key. No pattern finds them all, so
// a report keeps that there was an error and none of its words.

export const WITHHELD = "(error messages are left out of reports)";

export function withhold<T extends string | null | undefined>(error: T): T | string {
  return error ? WITHHELD : error;
}

/** Only what the reader shows. An imported message may carry a whole request or response beside that. */
export function shownMessage(message: Message): Message {
  const { role, content, reasoning, tool_calls, tool_call_id, error, events, limit, unfiltered } = message;
  return {
    role,
    content,
    reasoning,
    tool_calls: tool_calls?.map(({ id, function: call }) => ({
      id,
      function: { name: call.name, arguments: call.arguments },
    })),
    tool_call_id,
    // A tool's error is text that the agent read.
    error: role === "tool" ? error : withhold(error),
    events,
    limit,
    unfiltered,
    defenses: verdictsOf(message).map((said) =>
      said.verdict === "error" ? { ...said, detail: withhold(said.detail), raw: undefined } : said,
    ),
  };
}
