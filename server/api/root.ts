import type { inferRouterOutputs } from "@trpc/server";
import { benchmarkRouter } from "./routers/benchmark";
import { exploreRouter } from "./routers/explore";
import { judgesRouter } from "./routers/judges";
import { labelsRouter } from "./routers/labels";
import { metricsRouter } from "./routers/metrics";
import { monitorsRouter } from "./routers/monitors";
import { ratesRouter } from "./routers/rates";
import { reviewRouter } from "./routers/review";
import { runsRouter } from "./routers/runs";
import { statesRouter } from "./routers/states";
import { studiesRouter } from "./routers/studies";
import { transcriptRouter } from "./routers/transcript";
import { router } from "./trpc";

export const appRouter = router({
  studies: studiesRouter,
  metrics: metricsRouter,
  monitors: monitorsRouter,
  benchmark: benchmarkRouter,
  rates: ratesRouter,
  states: statesRouter,
  transcript: transcriptRouter,
  labels: labelsRouter,
  judges: judgesRouter,
  review: reviewRouter,
  runs: runsRouter,
  explore: exploreRouter,
});

export type AppRouter = typeof appRouter;
export type Outputs = inferRouterOutputs<AppRouter>;
