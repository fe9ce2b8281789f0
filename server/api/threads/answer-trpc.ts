import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import { appRouter } from "@/server/api/root";
import type { Context } from "@/server/api/trpc";
import { laneOf } from "./lanes";
import { ENDPOINT } from "./messages";
import type { Threads } from "./served-threads";

/** Answers a request under /api/trpc: a query on the thread of its lane, and a mutation here. */
export function answerTrpc(req: Request, context: Context, threads?: Threads): Promise<Response> {
  const paths = new URL(req.url).pathname.slice(ENDPOINT.length + 1).replace(/%2C/gi, ",");
  const lane = req.method === "GET" ? laneOf(paths) : undefined;
  const { db: _, ...asker } = context;
  if (lane && threads) return threads[lane].ask(req.url, asker, req.signal);
  return fetchRequestHandler({ endpoint: ENDPOINT, req, router: appRouter, createContext: () => context });
}
