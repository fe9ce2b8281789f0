import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { freePort } from "./free-port";

export const hasRedis = () => spawnSync("redis-server", ["--version"]).status === 0;

/** Skips the test where Redis is not installed, and in CI fails it. Use it as `beforeEach(needsRedis)`. */
export function needsRedis({ skip }: { skip: (reason: string) => void }): void {
  if (hasRedis()) return;
  const reason = "redis-server is not installed";
  if (process.env.CI) throw new Error(reason);
  skip(reason);
}

/** A Redis on a free loopback port that saves nothing, so that `start` after `kill` brings it back empty. */
export async function startRedis(password: string) {
  const port = await freePort();

  let child: ChildProcess | undefined;
  const start = () =>
    new Promise<void>((resolve, reject) => {
      const args = ["--bind", "127.0.0.1", "--port", String(port), "--save", "", "--requirepass", password];
      let said = "";
      child = spawn("redis-server", args, { stdio: ["ignore", "pipe", "ignore"] });
      child.on("error", reject).on("exit", () => reject(new Error(`Redis did not start: ${said}`)));
      child.stdout?.on("data", (text) => {
        said += text;
        if (said.includes("Ready to accept connections")) resolve();
      });
    });
  const kill = async () => {
    if (child?.kill("SIGKILL")) await once(child, "exit");
  };
  await start();
  return { port, url: `redis://:${password}@127.0.0.1:${port}`, start, kill };
}
