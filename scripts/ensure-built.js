import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildBin } from "./build-bin.js";
import { buildReport } from "./build-report.js";
import { fail, root, runTool } from "./run.js";

const FOLDERS = ["app", "components", "db", "server"];
const FILES = ["next.config.js", "package-lock.json", "package.json", "postcss.config.js", "tsconfig.json"];
const NOT_IN_DASHBOARD = /\.test\.tsx?$|^server.(cli|testing)[\\/]/;
const STAMP = join(root, ".next", "source-hash");

/** Builds the command, which takes a moment, and the dashboard if its sources have changed since the last build. */
export async function ensureBuilt({ force = false } = {}) {
  await buildBin();
  const hash = sourceHash();
  if (!force && existsSync(STAMP) && readFileSync(STAMP, "utf8") === hash) {
    if (!existsSync(join(root, "dist", "report"))) await buildReport();
    return false;
  }

  console.error("Building the dashboard…");
  rmSync(STAMP, { force: true });
  await buildReport();
  // Next's report is progress, and stdout is for results: `npm pack --json` prints there.
  const built = runTool("next/dist/bin/next", ["build", "--webpack"], {
    env: { NODE_ENV: "production" },
    stdio: ["ignore", 2, 2],
  });
  if (!built) fail("The dashboard did not build.");
  writeFileSync(STAMP, hash);
  return true;
}

// Hashes contents, because a checkout or a copy changes the modification times of unchanged files.
function sourceHash() {
  /** @param {string} path */
  const exists = (path) => existsSync(join(root, path));
  const nested = FOLDERS.filter(exists).flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: "utf8" }).map((path) => join(folder, path)),
  );
  const hash = createHash("sha256");
  for (const path of [...FILES, ...nested].filter(exists).sort()) {
    if (NOT_IN_DASHBOARD.test(path) || !statSync(join(root, path)).isFile()) continue;
    hash.update(`\0${path}\0`).update(readFileSync(join(root, path)));
  }
  return hash.digest("hex");
}
