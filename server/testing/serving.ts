import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

export type Serving = {
  /** The first line of stdout. */
  url: string;
  pid: number;
  stderr: () => string;
  /** Ends the server and returns its exit status. */
  stop: (signal?: NodeJS.Signals) => Promise<number | null>;
};

/** Starts the built command `bin` on a free port, and waits until it serves. */
export async function serving(bin: string, args: string[], cwd: string, env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [bin, ...args], {
    cwd,
    env: { ...process.env, FORKPOINT_DB: "", FORKPOINT_ROOT: "", PORT: "0", ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    stderr += text;
  });
  const closed = once(child, "close");
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).once("line", resolve);
    closed.then(([status]) => reject(new Error(`forkpoint ended with status ${status}:\n${stderr}`)), reject);
  });
  const stop: Serving["stop"] = async (signal = "SIGTERM") => {
    child.kill(signal);
    await closed;
    return child.exitCode;
  };
  return { url, pid: child.pid!, stderr: () => stderr, stop } satisfies Serving;
}
