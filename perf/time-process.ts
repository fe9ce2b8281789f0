import { execFile } from "node:child_process";
import { promisify } from "node:util";

export type Timing = {
  /** Seconds from start to exit. */
  wall: number;
  /** Seconds, user and system, over all threads. */
  cpu: number;
  /** Peak resident memory in bytes. */
  memory: number;
  stdout: string;
};

/** Runs a program to its end under GNU time. Rejects, with its stderr, if it fails. */
export async function timeProcess(
  program: string,
  args: string[],
  options: { cwd?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<Timing> {
  const started = performance.now();
  const { stdout, stderr } = await promisify(execFile)("time", ["-f", "\n%U %S %M", program, ...args], {
    ...options,
    maxBuffer: 2 ** 28,
  }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "ENOENT" ? new Error("The benchmark needs GNU time (Debian's package `time`).") : error;
  });
  const wall = (performance.now() - started) / 1000;
  const [user = Number.NaN, system = Number.NaN, kibibytes = Number.NaN] =
    stderr.trimEnd().split("\n").at(-1)?.split(" ").map(Number) ?? [];
  return { wall, cpu: user + system, memory: kibibytes * 1024, stdout };
}

export const timeNode = (script: string, ...args: string[]) => timeProcess(process.execPath, [script, ...args]);
