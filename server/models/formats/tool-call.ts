import type { ToolCall } from "@/server/study/message";

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Undefined unless there is a name and the arguments are an object. */
export function toolCall(name: unknown, input: unknown): ToolCall | undefined {
  if (typeof name !== "string" || !name || !isObject(input)) return undefined;
  return { type: "function", function: { name, arguments: JSON.stringify(input) } };
}
