import { sort } from "d3-array";
import { z } from "zod";
import { pageOf } from "@/server/analysis/page-of";
import { scopeSchema } from "@/server/analysis/scope";
import { select } from "@/server/analysis/select";
import { confirmedJumps } from "@/server/analysis/states/q-curve";
import type { StudyReader } from "@/server/core/study/study-reader";

const PAGE_SIZE = 8;

export const listConfirmedSchema = scopeSchema.extend({ page: z.int().min(0).default(0) });

/** One page of the jumps that searches confirmed, the surest first. They are no spans, since their cuts are exploratory. */
export function listConfirmed(reader: StudyReader, input: z.infer<typeof listConfirmedSchema>) {
  const { states, outcome } = select(reader, input);
  const found = states.flatMap(({ id, branches }) =>
    branches.flatMap((branch) => confirmedJumps(branch, outcome).map((jump) => ({ state: id, jump }))),
  );
  return pageOf(
    sort(found, ({ jump }) => -jump.strength),
    { page: input.page, pageSize: PAGE_SIZE },
  );
}
