import { coverage } from "@/server/analysis/rates/coverage";
import { heatMap, rowTable } from "@/server/analysis/rates/heat-map";
import * as inputs from "@/server/analysis/rates/inputs";
import { listRuns } from "@/server/analysis/rates/list-runs";
import { breakdown, mainTable } from "@/server/analysis/rates/main-table";
import { stoppedRuns, stops } from "@/server/analysis/rates/stops";
import { scopeSchema } from "@/server/analysis/scope";
import { servedOnce } from "@/server/api/served-config";
import { procedure, router } from "@/server/api/trpc";
import { forkOffer } from "@/server/jobs/explore/fork-run";
import { orReason } from "@/server/jobs/explore/served";

export const ratesRouter = router({
  mainTable: procedure.input(inputs.mainTableSchema).query(({ ctx, input }) => mainTable(ctx.db, input)),
  breakdown: procedure.input(inputs.breakdownSchema).query(({ ctx, input }) => breakdown(ctx.db, input)),
  heatMap: procedure.input(inputs.heatMapSchema).query(({ ctx, input }) => heatMap(ctx.db, input)),
  rowTable: procedure.input(inputs.rowTableSchema).query(({ ctx, input }) => rowTable(ctx.db, input)),
  coverage: procedure.input(scopeSchema).query(({ ctx, input }) => coverage(ctx.db, input)),
  stops: procedure.input(inputs.byModelSchema).query(({ ctx, input }) => stops(ctx.db, input)),
  runs: procedure.input(inputs.runListSchema).query(async ({ ctx, input }) => {
    const { items, paging } = listRuns(ctx.db, input);
    const served = servedOnce();
    const offered = items.map(async (run) => {
      const ref = { study: input.study, state: run.state, branch: run.branch };
      return { ...run, fork: await orReason(() => forkOffer(ctx.db, served, ref)) };
    });
    return { items: await Promise.all(offered), paging };
  }),
  stoppedRuns: procedure.input(inputs.stoppedRunsSchema).query(({ ctx, input }) => stoppedRuns(ctx.db, input)),
});
