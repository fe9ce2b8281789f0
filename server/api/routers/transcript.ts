import { z } from "zod";
import { sourceSchema } from "@/server/analysis/transcript/load-transcript";
import { pageTranscript, unfold } from "@/server/analysis/transcript/page-transcript";
import { procedure, router } from "@/server/api/trpc";

const position = z.number().int().min(0);

export const transcriptRouter = router({
  page: procedure
    .input(sourceSchema.extend({ page: position.nullish(), find: z.string().max(1000).default("") }))
    .query(({ ctx, input }) => pageTranscript(ctx.db, input)),
  unfold: procedure
    .input(sourceSchema.extend({ turn: position, part: position, start: position, end: position }))
    .query(({ ctx, input }) => unfold(ctx.db, input)),
});
