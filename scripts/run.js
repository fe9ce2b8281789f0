import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";

export const root = dirname(import.meta.dirname);

/**
 * Runs a program in the package's folder, on this terminal, and returns whether it succeeded.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(program, args, options = {}) {
  const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1", ...options.env };
  const { status, signal, error } = spawnSync(program, args, { cwd: root, stdio: "inherit", ...options, env });
  if (error) console.error(`${program}: ${error.message}`);
  if (signal === "SIGINT") process.exit(130);
  return status === 0;
}

/**
 * Runs a dependency's script with this Node, which needs neither a shell nor node_modules/.bin on PATH.
 * @param {string} script Its path below node_modules.
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function runTool(script, args, options) {
  return run(process.execPath, [join(root, "node_modules", script), ...args], options);
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}
