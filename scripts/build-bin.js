import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { root } from "./run.js";

/** Bundles the command to dist/forkpoint.js, and each server/…/NAME-worker.ts to dist/NAME-worker.js. */
export async function buildBin() {
  // Loaded late: in a fresh clone it is installed by the script that calls us.
  const { build } = await import("esbuild");
  const workers = readdirSync(join(root, "server"), { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith("-worker.ts"))
    .map((path) => ({ in: join("server", path), out: basename(path, ".ts") }));
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [{ in: "server/cli/main.ts", out: "forkpoint" }, ...workers],
    outdir: "dist",
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    target: "node20",
    logLevel: "warning",
    write: false,
  });
  mkdirSync(join(root, "dist"), { recursive: true });
  for (const { path, text } of outputFiles) {
    // Left alone when unchanged, so that a command which starts meanwhile never reads half a file.
    if (!existsSync(path) || readFileSync(path, "utf8") !== text) writeFileSync(path, text, { mode: 0o755 });
  }
}
