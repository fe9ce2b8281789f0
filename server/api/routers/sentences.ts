import { groupSpans, groupSpansSchema } from "@/server/analysis/sentences/group-spans";
import { listConfirmed, listConfirmedSchema } from "@/server/analysis/sentences/list-confirmed";
import { listSpans, listSpansSchema } from "@/server/analysis/sentences/list-spans";
import { readProcedure, router } from "@/server/api/trpc";

export const sentencesRouter = router({
  list: readProcedure.input(listSpansSchema).query(({ ctx, input }) => listSpans(ctx.reader, input)),
  confirmed: readProcedure.input(listConfirmedSchema).query(({ ctx, input }) => listConfirmed(ctx.reader, input)),
  groups: readProcedure.input(groupSpansSchema).query(({ ctx, input }) => groupSpans(ctx.reader, input)),
});
