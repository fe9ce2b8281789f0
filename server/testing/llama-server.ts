import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { findLlamaServer, modelFile, TEST_SIZE } from "@/scripts/find-llama.js";
import { freePort } from "./free-port";

/**
 * A real llama-server with SmolLM2-135M-Instruct, until the test ends. Returns its address. Where it is not set up
 * the test skips; in CI it fails, unless the model's download was refused.
 */
export async function llamaServer(skip: (reason: string) => never, flags: string[] = []): Promise<string> {
  const [program, model] = [findLlamaServer(), modelFile(TEST_SIZE)];
  if (!program || !existsSync(program) || !existsSync(model)) {
    const refusal = process.env.FORKPOINT_MODEL_REFUSED;
    const reason = refusal ?? "llama-server or its model is missing: run npm run setup:llama";
    if (process.env.CI && !refusal) throw new Error(reason);
    return skip(reason);
  }

  const port = await freePort();
  const settings = ["-m", model, "--host", "127.0.0.1", "--port", `${port}`, "-t", "1", "-c", "4096", ...flags];
  const server = spawn(program, settings, { stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  server.stderr.on("data", (chunk) => {
    log = (log + chunk).slice(-2000);
  });
  const closed = once(server, "close");
  onTestFinished(async () => {
    server.kill("SIGKILL");
    await closed;
  });

  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null || server.signalCode !== null) throw new Error(`llama-server ended:\n${log}`);
    await sleep(100);
  }
  return url;
}
