import type { RecordOf } from "@/server/core/study/records";
import { RecordError } from "@/server/core/study/user-error";
import type { Column, Columns } from "@/server/work/import/columns";
import type { Row } from "./row";
import type { kindOf } from "./survey-table";

type CutFields = Pick<RecordOf<"cut">, "offset" | "tokens" | "counts" | "approximate">;

/** A column of one of these names is stored as `column:NAME`. The list is fixed, so that exports keep their keys. */
const RECORD_KEYS = new Set(
  `type format name description outcome selection simulated id factors context injections origin environment state branch
  reasoning messages outcomes error usage series f offset tokens counts approximate openings continuation monitor value
  rationale sawAnswer by kind note`.split(/\s+/),
);
export const extraKey = (name: string) => (RECORD_KEYS.has(name) ? `column:${name}` : name);

/** Reads a row's cells as the fields of records, and stores nothing. `varying` are the columns that are kept with each row. */
export class RowReader {
  constructor(
    private readonly columns: Columns,
    private readonly varying: Column[],
  ) {}

  prompt(row: Row): string | undefined {
    const { prompt } = this.columns.single;
    return row.isBlank(prompt) ? undefined : row.text(prompt);
  }

  sample(row: Row) {
    const { single, outcomes } = this.columns;
    const verdicts = outcomes
      .filter(({ isAbsent }) => !isAbsent)
      .map((column) => [column.name, row.verdict(column)] as const);
    const applicable = verdicts.filter(([, verdict]) => verdict !== undefined);
    const [response, answer] = [row.value(single.response), row.prose(single.response)];
    return {
      ...this.extra(row),
      reasoning: row.flag(single["sample:empty-reasoning"]) ? "" : row.prose(single.reasoning),
      messages: Array.isArray(response)
        ? response
        : answer === undefined
          ? undefined
          : [{ role: "assistant", content: answer }],
      outcomes: applicable.length ? Object.fromEntries(applicable) : undefined,
      error: row.prose(single["sample:error"]),
    };
  }

  cut(row: Row, kind: ReturnType<typeof kindOf>): CutFields | undefined {
    const { single, outcomes } = this.columns;
    const [offset, tokens] = [row.count(single.offset), row.count(single["cut:tokens"])];
    if (kind !== "counts") return offset === undefined && tokens === undefined ? undefined : { offset, tokens };

    const conflicting = [single.continuation, ...outcomes].find((column) => !row.isMissing(column));
    if (conflicting)
      throw new RecordError(
        conflicting.header,
        "is given beside positive and n. A row is one sample or a cut's counts",
      );
    const tallies = this.columns.counts.flatMap((columns) => {
      const [positive, n] = [row.count(columns.positive), row.count(columns.n)];
      if (!n && !positive) return [];
      if (n === undefined) throw new RecordError(columns.n.header, "is empty, but positive is given");
      if (positive === undefined) throw new RecordError(columns.positive.header, "is empty, but n is given");
      if (positive > n) throw new RecordError(columns.positive.header, `${positive} is more than n, which is ${n}`);
      return [[columns.outcome, { positive, n }] as const];
    });
    const counts = tallies.length ? Object.fromEntries(tallies) : undefined;
    return { ...this.extra(row), offset, tokens, counts, approximate: row.flag(single["cut:approximate"]) };
  }

  /** A continuation whose f was lost would otherwise replace its branch. */
  refuseCutCells(row: Row): undefined {
    const { single, counts } = this.columns;
    const stray = [single.continuation, ...counts.map(({ positive }) => positive)].find(
      (column) => !row.isMissing(column),
    );
    if (!stray) return undefined;
    if (!single.f)
      throw new RecordError(stray.header, "needs a column f, the cut's fraction. Name it with --map f=COLUMN");
    throw new RecordError(
      single.f.header,
      `is empty, which marks the branch's own row, but "${stray.header}" is given`,
    );
  }

  extra(row: Row, columns = this.varying): Record<string, unknown> {
    const entries = columns.map((column) => [extraKey(column.name), row.value(column)] as const);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
}
