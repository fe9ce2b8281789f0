import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";

export type Ended = { status: number | null; signal: string | null; stdout: string; stderr: string };

/** The variables under which the command is killed at `step`; see kill-at.cjs. */
export const killAt = (step: string) => ({
  KILL_AT: step,
  NODE_OPTIONS: `--require ${JSON.stringify(resolve("server/testing/kill-at.cjs"))}`,
});

/** Returns a function that runs the built command in `folder`. `within` is a program that starts it, such as prlimit. */
export function commandIn(bin: string, folder: string) {
  return (line: string, { env = {}, within = [] as string[] } = {}) => {
    const [program, ...args] = [...within, process.execPath, bin, ...line.split(" ")];
    const child = spawn(program!, args, { cwd: folder, env: { ...process.env, FORKPOINT_DB: "", PORT: "0", ...env } });
    onTestFinished(() => void child.kill("SIGKILL"));
    let stderr = "";
    child.stderr.setEncoding("utf8").on("data", (piece) => {
      stderr += piece;
    });
    const ended = Promise.all([text(child.stdout), once(child, "close")]).then(
      ([stdout, [status, signal]]): Ended => ({ status, signal, stdout, stderr }),
    );
    return Object.assign(ended, { stderr: () => stderr });
  };
}

/** The command failed with this as its last line, and showed no stack trace. */
export function expectClearFailure({ status, stderr }: Ended, message: RegExp): void {
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(stderr).toMatch(/^error: .*\n$/m);
  expect(stderr.trimEnd().split("\n").at(-1)).toMatch(message);
  expect(status).toBe(1);
}
