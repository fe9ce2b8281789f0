import { z } from "zod";
import { readActivity } from "@/db/read/activity";
import { loadDigest } from "@/db/read/load-digest";
import { requireStudy } from "@/db/read/studies";
import { catalogOf } from "@/server/analysis/catalog";
import { listStudies } from "@/server/analysis/list-studies";
import { deleteStudyAs } from "@/server/api/access/permissions";
import { procedure, router } from "@/server/api/trpc";

const named = z.object({ study: z.string() });

export const studiesRouter = router({
  list: procedure.query(({ ctx }) => listStudies(ctx.reader)),
  catalog: procedure.input(named).query(({ ctx, input }) => catalogOf(loadDigest(ctx.db, input.study))),
  activity: procedure.input(named).query(({ ctx, input }) => readActivity(ctx.db, input.study)),
  revision: procedure.input(named).query(({ ctx, input }) => {
    const { uuid, revision } = requireStudy(ctx.db, input.study);
    return `${uuid}:${revision}`;
  }),
  delete: procedure.input(named).mutation(({ ctx, input }) => deleteStudyAs(ctx.db, input.study, ctx.person)),
});
