import type { inferRouterOutputs } from "@trpc/server";
import { metricsRouter } from "./routers/metrics";
import { studiesRouter } from "./routers/studies";
import { router } from "./trpc";

export const appRouter = router({
  studies: studiesRouter,
  metrics: metricsRouter,
});

export type AppRouter = typeof appRouter;
export type Outputs = inferRouterOutputs<AppRouter>;
