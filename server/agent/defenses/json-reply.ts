import { z } from "zod";
import type { Scene } from "./defense";

/** Asks for one flat JSON object. A reply counts only if all of it is that object, bare or in a code fence. */
export function askJson<Shape extends z.ZodRawShape>(
  { ask, options }: Pick<Scene<{ maxTokens: number }>, "ask" | "options">,
  prompt: string[],
  shape: Shape,
) {
  const reply = z.strictObject(shape);
  const { $schema: _, ...schema } = z.toJSONSchema(reply);
  const form = `Reply with one JSON object and nothing else, of this shape: ${JSON.stringify(schema.properties)}`;
  const messages = [{ role: "user", content: [...prompt, form].join("\n\n") }];
  return ask({ messages, schema, maxTokens: options.maxTokens }, (text) => {
    const json = /^```(?:json)?\n(.*)\n```$/s.exec(text.trim())?.[1] ?? text;
    try {
      const value = reply.safeParse(JSON.parse(json)).data;
      // JSON.parse keeps the last of two answers without a word.
      const keys = json.match(/"(?:[^"\\]|\\.)*"\s*:?/gs)?.filter((token) => token.endsWith(":"));
      return keys?.length === Object.keys(shape).length ? value : undefined;
    } catch {
      return undefined;
    }
  });
}

export const replyLimit = (tokens: number) => z.strictObject({ maxTokens: z.int().positive().default(tokens) });
