import { z } from "zod";
import { cutAddressSchema } from "@/server/analysis/find-cut";
import { describeBranch } from "@/server/analysis/states/describe-branch";
import { describeCut } from "@/server/analysis/states/describe-cut";
import {
  describeState,
  describeTree,
  stateQuerySchema,
  treeQuerySchema,
} from "@/server/analysis/states/describe-state";
import {
  jumpSentence,
  jumpSentenceSchema,
  laneSentences,
  laneSentencesSchema,
} from "@/server/analysis/states/jump-sentences";
import { lastInput } from "@/server/analysis/states/last-input";
import { listStates, searchMatches, stateListSchema, stateOrder } from "@/server/analysis/states/list-states";
import { readProcedure, router } from "@/server/api/trpc";

const stateRef = z.object({ study: z.string(), state: z.string() });
const branchRef = stateRef.extend({ branch: z.string() });
const cutQuery = branchRef
  .extend({ outcome: z.string().optional(), page: z.number().int().min(0) })
  .and(cutAddressSchema);

export const statesRouter = router({
  list: readProcedure.input(stateListSchema).query(({ ctx, input }) => listStates(ctx.reader, input)),
  order: readProcedure.input(stateListSchema).query(({ ctx, input }) => stateOrder(ctx.reader, input)),
  matches: readProcedure.input(stateListSchema).query(({ ctx, input }) => searchMatches(ctx.reader, input)),
  tree: readProcedure.input(treeQuerySchema).query(({ ctx, input }) => describeTree(ctx.reader, input)),
  state: readProcedure.input(stateQuerySchema).query(({ ctx, input }) => describeState(ctx.reader, input)),
  lastInput: readProcedure.input(stateRef).query(({ ctx, input }) => lastInput(ctx.reader, input)),
  branch: readProcedure.input(branchRef).query(({ ctx, input }) => describeBranch(ctx.reader, input)),
  jumpSentence: readProcedure.input(jumpSentenceSchema).query(({ ctx, input }) => jumpSentence(ctx.reader, input)),
  laneSentences: readProcedure.input(laneSentencesSchema).query(({ ctx, input }) => laneSentences(ctx.reader, input)),
  cut: readProcedure.input(cutQuery).query(({ ctx, input }) => describeCut(ctx.reader, input)),
});
