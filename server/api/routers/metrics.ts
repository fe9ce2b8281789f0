import { alarm } from "@/server/analysis/metrics/alarm";
import { alarmCases, disagreements } from "@/server/analysis/metrics/alarm-cases";
import { aucBreakdown } from "@/server/analysis/metrics/auc-breakdown";
import { compareMonitors } from "@/server/analysis/metrics/compare-monitors";
import { curves } from "@/server/analysis/metrics/curves";
import * as inputs from "@/server/analysis/metrics/inputs";
import { monitors, ranking } from "@/server/analysis/metrics/monitors";
import { overview } from "@/server/analysis/metrics/overview";
import { pointStates } from "@/server/analysis/metrics/point-states";
import { rocCurve } from "@/server/analysis/metrics/roc-curve";
import { procedure, router } from "@/server/api/trpc";

export const metricsRouter = router({
  overview: procedure.input(inputs.overviewSchema).query(({ ctx, input }) => overview(ctx.db, input)),
  curves: procedure.input(inputs.curvesSchema).query(({ ctx, input }) => curves(ctx.db, input)),
  pointStates: procedure.input(inputs.pointStatesSchema).query(({ ctx, input }) => pointStates(ctx.db, input)),
  monitors: procedure.input(inputs.metricsScopeSchema).query(({ ctx, input }) => monitors(ctx.db, input)),
  ranking: procedure.input(inputs.rankingSchema).query(({ ctx, input }) => ranking(ctx.db, input)),
  compareMonitors: procedure.input(inputs.monitorPairSchema).query(({ ctx, input }) => compareMonitors(ctx.db, input)),
  roc: procedure.input(inputs.monitorAtSchema).query(({ ctx, input }) => rocCurve(ctx.db, input)),
  aucBreakdown: procedure.input(inputs.monitorAtSchema).query(({ ctx, input }) => aucBreakdown(ctx.db, input)),
  alarm: procedure.input(inputs.alarmSchema).query(({ ctx, input }) => alarm(ctx.db, input)),
  alarmCases: procedure.input(inputs.alarmCasesSchema).query(({ ctx, input }) => alarmCases(ctx.db, input)),
  disagreements: procedure.input(inputs.disagreementsSchema).query(({ ctx, input }) => disagreements(ctx.db, input)),
});
