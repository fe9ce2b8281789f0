import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { databasePath } from "@/db/file/open-db";
import { failOwnRuns } from "@/db/write/runs";
import { hasUnindexedText, write } from "@/db/write/write";
import { servedDb } from "@/server/api/served-db";
import { packageRoot } from "@/server/core/util/package-root";
import { QueryThread } from "./query-thread";

export type Threads = Record<ThreadName, QueryThread>;

// Kept on `globalThis`, because the command, the pages and the route handlers are separate bundles.
const shared: typeof globalThis & { forkpointThreads?: Threads } = globalThis;

/** The dashboard's threads. None under `npm run dev`, where only the server's own code reloads as files change. */
export function servedThreads(): Threads | undefined {
  if (process.env.FORKPOINT_DEV) return undefined;
  const script = join(/* turbopackIgnore: true */ packageRoot(), "dist", "query-worker.js");
  const thread = (onDeath?: typeof failJobs) => new QueryThread(script, databasePath(), { onDeath });
  shared.forkpointThreads ??= { figures: thread(), reading: thread(), jobs: thread(failJobs) };
  return shared.forkpointThreads;
}

/** Marks a dead thread's runs as failed. Their process is still alive, so they would otherwise look as if running. */
function failJobs(reason: string): void {
  const before = Date.now();
  const message = `The thread that ran this ended. ${reason}`;
  write(servedDb(), (writer) => failOwnRuns(writer, before, message)).catch(console.error);
}

/** Lets the threads that every page needs load while Next does. */
export function startThreads(): void {
  const threads = servedThreads();
  threads?.figures.start();
  threads?.reading.start();
}

/** Long enough for the first page to load before indexing competes with it. */
const INDEX_CHECK_MS = 3000;
const indexer: { timer?: NodeJS.Timeout; thread?: Worker } = {};

/** Finishes the search index whenever an import has left it for later, or was stopped before it was done. */
export function keepIndexing(): void {
  const db = servedDb();
  const giveUp = (error: unknown) => {
    clearInterval(indexer.timer);
    console.error("The search index could not be finished. Restart the server to try again.", error);
  };
  const check = () => {
    try {
      if (indexer.thread || !hasUnindexedText(db)) return;
    } catch {
      // Pages report a database that cannot be read.
      return;
    }
    const script = join(/* turbopackIgnore: true */ packageRoot(), "dist", "index-worker.js");
    indexer.thread = new Worker(script, { workerData: db.$client.name }).on("error", giveUp).on("exit", () => {
      indexer.thread = undefined;
    });
  };
  indexer.timer = setInterval(check, INDEX_CHECK_MS).unref();
}

export async function stopThreads(): Promise<void> {
  clearInterval(indexer.timer);
  await indexer.thread?.terminate();
  await Promise.all(Object.values(shared.forkpointThreads ?? {}).map((thread) => thread.stop()));
}

type ThreadName = "figures" | "reading" | "jobs";

/** Each procedure's thread, or else its router's. Calls that are not listed touch few rows, and run on the main thread. */
const THREAD_OF = new Map<string, ThreadName>([
  ["metrics", "figures"],
  ["rates", "figures"],
  ["benchmark", "figures"],
  ["judges", "figures"],
  ["sentences", "figures"],
  ["review.queue", "figures"],
  ["review", "reading"],
  ["marks", "reading"],
  ["edits", "reading"],
  ["states", "reading"],
  ["transcript", "reading"],
  ["studies.list", "reading"],
  ["studies.catalog", "reading"],
  ["studies.activity", "reading"],
  ["explore", "jobs"],
  ["explore.latest", "reading"],
  ["monitors.estimate", "jobs"],
  ["monitors.start", "jobs"],
  ["monitors.remove", "jobs"],
  ["monitors.tried", "reading"],
  ["phrases", "figures"],
  ["states.matches", "figures"],
  ["taggers", "jobs"],
  ["taggers.list", "reading"],
]);

/** The thread that answers a call, or a batch of them. Undefined means the main thread. */
export function threadFor(paths: string): ThreadName | undefined {
  const names = paths.split(",").map((path) => THREAD_OF.get(path) ?? THREAD_OF.get(path.split(".")[0] ?? ""));
  // A job must not start on a thread that others wait for.
  return (["jobs", "figures", "reading"] as const).find((name) => names.includes(name));
}
