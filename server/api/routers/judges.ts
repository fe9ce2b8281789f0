import { compareJudges, compareJudgesSchema } from "@/server/analysis/judges/compare-judges";
import { listVerdicts, listVerdictsSchema } from "@/server/analysis/judges/list-verdicts";
import { procedure, router } from "@/server/api/trpc";

export const judgesRouter = router({
  compare: procedure.input(compareJudgesSchema).query(({ ctx, input }) => compareJudges(ctx.db, input)),
  verdicts: procedure.input(listVerdictsSchema).query(({ ctx, input }) => listVerdicts(ctx.db, input)),
});
