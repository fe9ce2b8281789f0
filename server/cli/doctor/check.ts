import { UserError } from "@/server/core/study/user-error";
import type { Config } from "@/server/work/jobs/plan/config";

export type Finding = {
  /** What was looked at, such as "database" or "model small". */
  subject: string;
  name: string;
  /** Only "failed" fails the command. */
  status: "ok" | "warning" | "failed";
  /** What was seen and, unless it is ok, how to fix it. */
  detail: string;
};

export type Setup = {
  /** The path of the database, which may not exist. */
  database: string;
  /** Absent when no config was given. */
  config?: Config;
  /** The config's folder. */
  folder?: string;
};

/** To add a check, write one in this folder and list it in `run-checks.ts`. */
export type Check = (setup: Setup) => AsyncIterable<Finding>;

/** Ok with what `look` returns, or failed with the `UserError` that it throws. */
export async function attempt(subject: string, name: string, look: () => string | Promise<string>): Promise<Finding> {
  try {
    return { subject, name, status: "ok", detail: await look() };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { subject, name, status: "failed", detail: error.message };
  }
}
