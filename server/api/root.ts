import type { inferRouterOutputs } from "@trpc/server";
import { studiesRouter } from "./routers/studies";
import { router } from "./trpc";

export const appRouter = router({
  studies: studiesRouter,
});

export type AppRouter = typeof appRouter;
export type Outputs = inferRouterOutputs<AppRouter>;
