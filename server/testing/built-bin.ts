import { existsSync } from "node:fs";
import { resolve } from "node:path";

/** The path of the built command. `npm test` builds first; a bare vitest without a build skips, or, in CI, fails. */
export function builtBin(skip: (reason: string) => void): string {
  if (!["dist/forkpoint.js", ".next/BUILD_ID"].every((path) => existsSync(path))) {
    const reason = "The package is not built: run npm run build";
    if (process.env.CI) throw new Error(reason);
    skip(reason);
  }
  return resolve("dist/forkpoint.js");
}
