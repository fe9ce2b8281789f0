import { group } from "d3-array";
import { z } from "zod";
import type { Outcomes } from "@/server/core/study/records";
import { addUsage, readUsage } from "@/server/core/transcripts/agent-run";
import { isItem, itemMessages } from "@/server/core/transcripts/item-messages";
import { asObject, asObjects, asText, errorText, type Fields } from "@/server/core/util/fields";
import { type ColumnMap, mappedMessages, mappedOutcomes } from "@/server/work/import/columns";
import { putAgentRun } from "@/server/work/import/episode/put-agent-run";
import { shortHash } from "@/server/work/import/episode/short-names";
import type { Importer } from "@/server/work/import/importer";
import type { Sink } from "@/server/work/import/sink";
import { parseJson, parseShape } from "@/server/work/import/source/parse-json";
import type { JsonItem, SourceFile } from "@/server/work/import/source/source-file";
import { splitJson } from "@/server/work/import/source/split-json";
import { findHeader } from "@/server/work/import/table/open-table";
import { Row } from "@/server/work/import/table/row";

const itemSchema = z.looseObject({}).refine((item) => asText(item.role) ?? asText(item.type), "has no role");

// For lists within a list, and for a file that is cut short before its first value ends.
const START = /^[\s[]*(?:\{(?:[^{]*)"messages"\s*:\s*\[\s*)?\{[^{]*"role"\s*:\s*"(?:system|developer|user|assistant)"/;

/** The keys under which a run may hold its messages: the usual one, and SWE-agent's, SHADE-Arena's and tau-bench's. */
const MESSAGE_KEYS = ["messages", "history", "conversation", "traj"];

/** OpenAI and Anthropic messages with no harness around them. Other formats hold such lists too, and go first. */
export const messageList: Importer = {
  format: "message list",
  async detect(file, { map }) {
    if (!file.layout) return false;
    const sample = await file.sample();
    if (!sample.length) return START.test(file.head);
    const holdsMessages = (value: Fields) => asObjects(value[messagesKey(value, map)]).some(isItem);
    if (!sample.some((value) => isItem(value) || holdsMessages(value))) return false;
    return typeof (await findHeader(file, map)) !== "object";
  },
  start({ map }) {
    const copies = new Map<string, number>();
    /** By the key that holds the messages. */
    const schemas = new Map<string, z.ZodType<Fields>>();
    const sources = mappedOutcomes(map);
    const put = (sink: Sink, raw: unknown, file: string, line?: number, damage?: string) => {
      const key = messagesKey(asObject(raw), map);
      const schema = schemas.get(key) ?? z.looseObject({ [key]: z.array(itemSchema) });
      schemas.set(key, schema);
      const list: Fields = parseShape(schema, Array.isArray(raw) ? { [key]: raw } : raw, file, line);
      const items = asObjects(list[key]);
      const system = list.system ?? list.instructions;
      // Two runs may well have the same transcript, and nothing else tells them apart.
      // They stay separate within one import. In a later import the same transcript is the same run.
      const hash = shortHash(raw);
      const copy = (copies.get(hash) ?? 0) + 1;
      copies.set(hash, copy);
      const run = {
        id: copy > 1 ? `${hash}-${copy}` : hash,
        model: [list, ...items].map((source) => asText(source.model)).find(Boolean),
        messages: itemMessages(system ? [{ role: "system", content: system }, ...items] : items),
        usage: readUsage(list.usage) ?? addUsage(items.map((item) => readUsage(item.usage))),
        error: damage ?? errorText(list.error),
        raw,
      };
      putAgentRun(sink, undefined, run, ownOutcomes(list, sources));
    };
    return {
      readsField: (name) => schemas.has(name),
      async read(file, sink) {
        const loose: Fields[] = [];
        let damage: string | undefined;
        for await (const { line, parse } of values(file)) {
          let isRead = false;
          sink.at(line, () => {
            const value = parse();
            const fields = asObject(value);
            if (!(messagesKey(fields, map) in fields) && (asText(fields.role) ?? asText(fields.type)))
              loose.push(fields);
            else put(sink, value, file.name, line);
            isRead = true;
          });
          if (!isRead) damage ??= `Line ${line} of ${file.path.at(-1)} is damaged.`;
        }
        let current: unknown;
        const runs = group(loose, (item) => (current = item.conversation_id ?? item.session_id ?? current));
        for (const items of runs.values()) sink.at(undefined, () => put(sink, items, file.name, undefined, damage));
      },
    };
  },
};

/** The run's own fields that `--map` makes outcomes, each read as a table's cell is. */
function ownOutcomes(run: Fields, fields: string[]): Outcomes | undefined {
  const verdicts = fields.flatMap((name) => {
    if (!Object.hasOwn(run, name)) return [];
    const verdict = new Row([run[name]], { isJson: true, decimalComma: false }).verdict({
      index: 0,
      header: name,
      name,
    });
    return verdict === undefined ? [] : [[name, verdict] as const];
  });
  return verdicts.length ? Object.fromEntries(verdicts) : undefined;
}

function messagesKey(run: Fields, map: ColumnMap): string {
  const mapped = mappedMessages(map);
  if (mapped !== undefined && Object.hasOwn(run, mapped)) return mapped;
  return MESSAGE_KEYS.find((key) => asObjects(run[key]).some(isItem)) ?? "messages";
}

/** `items` would run the arrays of a JSON Lines file together, and so make one conversation of many. */
async function* values(file: SourceFile): AsyncGenerator<JsonItem> {
  const holdsMessages = file.layout === "array" && (await file.sample()).some(isItem);
  if (!holdsMessages || !/^\s*\[[^\r\n]*(?:\]\s*[\r\n]\s*\[|$)/.test(file.head)) return yield* file.items();
  for await (const { text, line } of splitJson(file.text([0, 1]), "lines", file.name))
    yield { line, parse: () => parseJson(text, { file: file.name, line }).value };
}
