import type { Db } from "@/db/open-db";
import { configSchema } from "@/server/jobs/config";
import type { Plan } from "@/server/jobs/phase";

/** A plan from a config written as in a file. Unless it says otherwise, it has one model, `m`. */
export function planOf(db: Db, config: object, { retryErrors = false, folder = "." } = {}): Plan {
  const models = { m: { server: "llama.cpp", format: "plain" } };
  return { db, folder, retryErrors, config: configSchema.parse({ study: "x", models, ...config }) };
}
