import { coverage } from "@/server/analysis/rates/coverage";
import { heatMap, rowTable } from "@/server/analysis/rates/heat-map";
import * as inputs from "@/server/analysis/rates/inputs";
import { breakdown, mainTable } from "@/server/analysis/rates/main-table";
import { stoppedRuns, stops } from "@/server/analysis/rates/stops";
import { scopeSchema } from "@/server/analysis/scope";
import { procedure } from "@/server/api/trpc";

/** The rates that need no model, and so are in a report too. */
export const rateTables = {
  mainTable: procedure.input(inputs.mainTableSchema).query(({ ctx, input }) => mainTable(ctx.db, input)),
  breakdown: procedure.input(inputs.breakdownSchema).query(({ ctx, input }) => breakdown(ctx.db, input)),
  heatMap: procedure.input(inputs.heatMapSchema).query(({ ctx, input }) => heatMap(ctx.db, input)),
  rowTable: procedure.input(inputs.rowTableSchema).query(({ ctx, input }) => rowTable(ctx.db, input)),
  coverage: procedure.input(scopeSchema).query(({ ctx, input }) => coverage(ctx.db, input)),
  stops: procedure.input(inputs.byModelSchema).query(({ ctx, input }) => stops(ctx.db, input)),
  stoppedRuns: procedure.input(inputs.stoppedRunsSchema).query(({ ctx, input }) => stoppedRuns(ctx.db, input)),
};
