import { existsSync } from "node:fs";
import { resolve } from "node:path";

/**
 * The path of a public data set under ../shared/data, which is not part of the repository. Without it the test is
 * skipped with the reason, or, in CI, fails.
 */
export function sharedData(path: string, skip: (reason: string) => void): string {
  const full = resolve("../shared/data", path);
  if (!existsSync(full)) {
    const reason = `../shared/data/${path} is missing`;
    if (process.env.CI) throw new Error(reason);
    skip(reason);
  }
  return full;
}
