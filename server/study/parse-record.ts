import { type Extra, type RecordType, recordSchemas, type StudyRecord } from "./records";
import { RecordError } from "./user-error";

const TYPES = Object.keys(recordSchemas);

/**
 * Checks one object against the study format. A null in an optional field counts as absent, which is how data
 * frames write it.
 */
export function parseRecord(input: unknown): StudyRecord {
  if (!isObject(input)) throw new RecordError("record", "must be a JSON object");
  if (!isRecordType(input.type)) throw new RecordError("type", `must be one of ${TYPES.join(", ")}`);

  const schema = recordSchemas[input.type];
  const known: Record<string, unknown> = {};
  const extra: [string, unknown][] = [];
  for (const key of Object.keys(input)) {
    const value = input[key];
    if (!Object.hasOwn(schema.shape, key)) extra.push([key, value]);
    else if (value !== null || key === "value") known[key] = value;
  }
  for (const field of ["factors", "outcomes", "counts"]) {
    // The schema would drop this key without a word.
    if (isObject(known[field]) && Object.hasOwn(known[field], "__proto__")) {
      throw new RecordError(`${field}.__proto__`, "is a reserved name");
    }
  }
  if (isObject(known.factors)) {
    known.factors = Object.fromEntries(Object.entries(known.factors).filter(([, value]) => value !== null));
  }

  const result = schema.safeParse(known);
  if (result.success) return extra.length ? { ...result.data, extra: Object.fromEntries(extra) } : result.data;

  const { path = [], message = "is not valid" } = result.error.issues[0] ?? {};
  const missing = path.length === 1 && known[String(path[0])] === undefined && !message.includes("needs both");
  throw new RecordError(path.join("."), missing ? "is required" : message.replace(/^Invalid (input|option): /, ""));
}

/** The reverse of `parseRecord`: the object as it stands in a file. */
export function flattenRecord({ extra, ...known }: StudyRecord): Extra {
  return { ...known, ...extra };
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isRecordType(value: unknown): value is RecordType {
  return typeof value === "string" && Object.hasOwn(recordSchemas, value);
}
