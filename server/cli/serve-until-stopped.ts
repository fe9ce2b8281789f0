import { resolve } from "node:path";
import { InvalidArgumentError, Option } from "@commander-js/extra-typings";
import { servedDb } from "@/server/api/served-db";
import { type Address, DEFAULT_HOST, DEFAULT_PORT } from "@/server/http/listen";
import { startDashboard } from "@/server/http/start-dashboard";
import { loadConfig } from "@/server/jobs/load-config";
import { note, print } from "./output";

export function portOption() {
  return new Option("--port <number>", `the port; 0 takes any free one (default: ${DEFAULT_PORT}, or the next free)`)
    .env("PORT")
    .argParser((text) => {
      if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("A port is 0 to 65535.");
      return Number(text);
    });
}

export function configOption() {
  return new Option("--config <file>", "a run's config, whose models and monitors the dashboard may use").env(
    "FORKPOINT_CONFIG",
  );
}

export function hostOption() {
  return new Option("--host <address>", "the loopback address to bind").default(DEFAULT_HOST);
}

/** Serves the database at `path` until a signal ends the process. Prints its URL and returns it. */
export async function serveUntilStopped(path: string, options: Address & { config?: string }): Promise<string> {
  if (options.config) {
    // Read here first, so that a fault in it is reported in the terminal.
    loadConfig(options.config);
    process.env.FORKPOINT_CONFIG = resolve(options.config);
  }
  const dashboard = await startDashboard(path, options);
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      dashboard.close();
      // Closing the last connection folds the write-ahead log in, which leaves one file that is safe to copy.
      servedDb().$client.close();
      process.exit(0);
    });
  }
  const url = dashboard.url.origin;
  note(`Serving ${path}. Press Ctrl+C to stop.`);
  print(url);
  return url;
}
