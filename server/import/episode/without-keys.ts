import { isObject } from "@/server/study/parse-record";

const SECRET_NAME =
  /(?:^|[_-])(?:api[_-]?key|authorization|(?:access|auth|bearer|session|hf)[_-]?token|client[_-]?secret|secret[_-]?(?:access[_-]?)?key)$|ApiKey$/i;
const REMOVED = "[removed on import]";

/** A copy of a log's record without the credentials that harnesses write into their settings. */
export function withoutKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutKeys);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [
      name,
      typeof inner === "string" && inner && SECRET_NAME.test(name) ? REMOVED : withoutKeys(inner),
    ]),
  );
}
