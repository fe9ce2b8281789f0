import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import { personOf } from "@/server/access/person-header";
import { appRouter } from "@/server/api/root";
import { servedDb } from "@/server/api/served-db";

function handler(req: Request) {
  return fetchRequestHandler({
    endpoint: "/api/trpc",
    req,
    router: appRouter,
    createContext: () => ({ db: servedDb(), person: personOf(req.headers) }),
  });
}

export { handler as GET, handler as POST };
