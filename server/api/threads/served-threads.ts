import { join } from "node:path";
import { databasePath } from "@/db/open-db";
import { packageRoot } from "@/db/package-root";
import type { Lane } from "./lanes";
import { QueryThread } from "./query-thread";

export type Threads = Record<Lane, QueryThread>;

// The command, the pages and the route handlers are bundled apart.
const shared: typeof globalThis & { forkpointThreads?: Threads } = globalThis;

/** The dashboard's threads. None under `npm run dev`, where only the server's own code reloads as files change. */
export function servedThreads(): Threads | undefined {
  if (process.env.FORKPOINT_DEV) return undefined;
  const script = join(/* turbopackIgnore: true */ packageRoot(), "dist", "query-worker.js");
  const thread = () => new QueryThread(script, databasePath());
  shared.forkpointThreads ??= { figures: thread(), reading: thread() };
  return shared.forkpointThreads;
}

/** Lets the threads load while Next does. */
export function startThreads(): void {
  for (const thread of Object.values(servedThreads() ?? {})) thread.start();
}

export async function stopThreads(): Promise<void> {
  await Promise.all(Object.values(shared.forkpointThreads ?? {}).map((thread) => thread.stop()));
}
