import { existsSync, lstatSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fail, root, run } from "./run.js";

/**
 * Installs the dependencies if any is missing or not at the locked version, and builds SQLite's native module if it
 * does not load. Building the package needs no native module, so `native: false` saves that compilation.
 */
export function ensureInstalled({ native = true } = {}) {
  if (!matchesLock()) {
    if (lstatSync(join(root, "node_modules"), { throwIfNoEntry: false })?.isSymbolicLink()) {
      fail("node_modules links to a folder that does not match package-lock.json. Run npm ci where it points.");
    }
    console.error("Installing dependencies…");
    const install = existsSync(join(root, "package-lock.json")) ? "ci" : "install";
    if (!npm(install, "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund")) fail(`npm ${install} failed.`);
  }
  if (!native || sqliteLoads()) return;
  console.error("Setting up SQLite. Without a prebuilt binary for this machine it is compiled, in about two minutes…");
  if (!npm("rebuild", "better-sqlite3", "--ignore-scripts=false") || !sqliteLoads()) {
    fail("better-sqlite3 could not be built. Compiling it needs python3, make and a C++ compiler.");
  }
}

/** @param {string} path */
function readJson(path) {
  return existsSync(join(root, path)) ? JSON.parse(readFileSync(join(root, path), "utf8")) : undefined;
}

function matchesLock() {
  const { dependencies, devDependencies } = readJson("package.json");
  const locked = readJson("package-lock.json")?.packages;
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const installed = readJson(`node_modules/${name}/package.json`);
    return installed && (!locked || installed.version === locked[`node_modules/${name}`]?.version);
  });
}

function sqliteLoads() {
  const probe = "new (require('better-sqlite3'))(':memory:').close()";
  return run(process.execPath, ["--input-type=commonjs", "--eval", probe], { stdio: "ignore" });
}

/** @param {string[]} args */
function npm(...args) {
  // When npm prepares a git dependency or a tarball, it passes its own destination and mode down to us.
  const here = [...args, "--global=false", "--location=project", "--dry-run=false", `--prefix=${root}`];
  /** @type {import("node:child_process").SpawnSyncOptions} */
  const options = { env: { ...process.env, ...localHeaders() }, stdio: ["ignore", 2, 2] };
  const cli = process.env.npm_execpath;
  if (cli?.endsWith("npm-cli.js")) return run(process.execPath, [cli, ...here], options);
  return run("npm", here, { ...options, shell: process.platform === "win32" });
}

// node-gyp downloads Node's headers unless it is told where they are, and so fails offline.
function localHeaders() {
  const prefix = dirname(dirname(process.execPath));
  const usable = !process.env.npm_config_nodedir && existsSync(join(prefix, "include", "node", "node.h"));
  return usable ? { npm_config_nodedir: prefix } : {};
}
