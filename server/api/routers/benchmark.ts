import { defenses, discordantCells } from "@/server/analysis/benchmark/defenses";
import * as inputs from "@/server/analysis/benchmark/inputs";
import { transfer, transferCells } from "@/server/analysis/benchmark/transfer";
import { trend, trendProperties } from "@/server/analysis/benchmark/trend";
import { scopeSchema } from "@/server/analysis/scope";
import { procedure, router } from "@/server/api/trpc";

export const benchmarkRouter = router({
  defenses: procedure.input(inputs.defensesSchema).query(({ ctx, input }) => defenses(ctx.db, input)),
  discordantCells: procedure
    .input(inputs.discordantCellsSchema)
    .query(({ ctx, input }) => discordantCells(ctx.db, input)),
  transfer: procedure.input(inputs.matchSchema).query(({ ctx, input }) => transfer(ctx.db, input)),
  transferCells: procedure.input(inputs.transferCellsSchema).query(({ ctx, input }) => transferCells(ctx.db, input)),
  trend: procedure.input(inputs.trendSchema).query(({ ctx, input }) => trend(ctx.db, input)),
  trendProperties: procedure
    .input(scopeSchema.pick({ study: true }))
    .query(({ ctx, input }) => trendProperties(ctx.db, input)),
});
