import { group, groups, range } from "d3-array";
import type { BranchRecord } from "@/db/read/read-records";
import { flattenRecord, isObject } from "@/server/core/study/parse-record";
import type { Column, Columns } from "@/server/work/import/columns";
import { shortHash } from "@/server/work/import/episode/short-names";
import type { BranchIds, Sink } from "@/server/work/import/sink";
import { joinId, type Row } from "./row";
import { extraKey } from "./row-reader";
import type { Survey } from "./survey-table";

// The same rows may be in the study already, under other ids: from an import whose state had fewer of the columns, or
// one that read them as message lists. Once the rows are written, what only the old branch holds moves to the new one.

type Fields = Record<string, unknown>;

export type FormerBranch = BranchIds & {
  /** The branches that its rows now make. There are several where rows had replaced each other. */
  successors: BranchIds[];
  /** The successor whose row it showed, and so the one that its labels and scores are about. */
  heir: BranchIds;
  /** The state of the row that a record came from, where the record says so. */
  stateOf?(record: BranchRecord): string | undefined;
};

/** The stored branches of which the table's state has more columns. Call it before any row is written. */
export function findFormerBranches(sink: Sink, { single }: Columns, survey: Survey): FormerBranch[] {
  const columns = single.state?.parts;
  if (!columns || columns.length > 8) return [];
  return range(1, 2 ** columns.length - 1).flatMap((subset) => {
    const isOld = (index: number) => Boolean(subset & (1 << index));
    const oldId = (parts: string[] = []) => {
      const values = parts.filter((_, index) => isOld(index));
      return values.length > 1 ? joinId(values) : (values[0] ?? "");
    };
    return groups(survey.states, ([, { parts }]) => oldId(parts)).flatMap(([state, states]) => {
      const stored = survey.states.has(state) ? undefined : sink.storedState(state);
      if (!stored) return [];
      const parts = states[0]?.[1].parts ?? [];
      const stateOf = ({ extra }: BranchRecord, factors?: Fields | null) => {
        const storedValue = ({ name }: Column) => extra?.[extraKey(name)] ?? factors?.[name];
        const values = columns.map((column, index) => (isOld(index) ? parts[index] : storedValue(column)));
        return values.includes(undefined) ? undefined : joinId(values.map((value) => String(value).trim()));
      };
      const now = states.flatMap(([id, { branches, sampled }]) =>
        [...new Set([...branches.keys(), ...sampled])].map((branch) => ({ state: id, branch })),
      );
      return groups(now, ({ branch }) => branch).flatMap(([branch, successors]) => {
        const records = sink.storedRecords(state, branch);
        if (!records[0]) return [];
        const shown =
          stateOf(records[0], stored.factors) ??
          records.map((record) => stateOf(record, stored.factors)).findLast(Boolean);
        const heir = successors.find((successor) => successor.state === shown) ?? successors.at(-1);
        // A branch with the same ids may be another model's, whose file is not in this import.
        if (shown === undefined)
          sink.count("Stored branches that may be the same as new ones, under a state of fewer columns");
        if (shown === undefined || !survey.states.has(shown) || !heir) return [];
        return [{ state, branch, successors, heir, stateOf }];
      });
    });
  });
}

/** Returns a function that finds the branch that a row became when it was read as a message list, with its hash as id. */
export function formerMessageLists(sink: Sink): (row: Row, columns: Columns) => FormerBranch[] {
  let states: Map<string, string> | undefined;
  return (row, { single, others }) => {
    if (!row.raw || !(single.messages || others.some((column) => Array.isArray(row.value(column))))) return [];
    states ??= new Map(sink.storedBranchesLike("[0-9a-f]".repeat(12)).map(({ state, branch }) => [branch, state]));
    const branch = states.size ? shortHash(row.raw) : "";
    const [state, heir] = [states.get(branch), { state: row.name(single.state), branch: row.name(single.branch) }];
    return state === undefined ? [] : [{ state, branch, successors: [heir], heir }];
  };
}

/** Call it after the last row. A fault fails the import even where invalid records are skipped, so that nothing is lost. */
export function retireFormerBranches(sink: Sink, former: FormerBranch[], survey: Survey): void {
  // With several columns of equal values, one branch can be found by more than one of them.
  const once = new Map(former.map((old) => [JSON.stringify([old.state, old.branch]), old]));
  for (const [state, found] of group(once.values(), (old) => old.state)) {
    // A row that was skipped as invalid has made no branch to move to.
    const branches = found.filter(({ heir }) => sink.storedBranch(heir.state, heir.branch));
    if (branches[0]?.stateOf) moveStateFields(sink, state, branches, survey);
    for (const old of branches) {
      moveRecords(sink, old, survey);
      sink.replaceBranch(old, old.heir);
      sink.count("Branches that were stored under other ids, and moved with their labels and scores");
    }
  }
}

function moveStateFields(sink: Sink, state: string, branches: FormerBranch[], survey: Survey): void {
  const fieldsOf = (id: string): Fields => {
    const { factors, context, injections, origin, environment, sampler, placements, world, cutChance, cutDraw, extra } =
      sink.storedState(id) ?? {};
    const ofRun = { sampler, placements, world, cutChance, cutDraw };
    return { ...extra, factors, context, injections, origin, environment, ...ofRun };
  };
  const ids = [...new Set(branches.flatMap(({ successors }) => successors.map((successor) => successor.state)))];
  const fields = onlyIn(fieldsOf(state), ids.map(fieldsOf), survey);
  for (const id of ids) sink.restore({ ...fields, type: "state", id });
}

function moveRecords(sink: Sink, old: FormerBranch, survey: Survey): void {
  const current = old.successors.map((ref) => ({
    ref,
    records: new Map(sink.storedRecords(ref.state, ref.branch).map((record) => [keyOf(record), record])),
  }));
  /** Where each cut and continuation is now, which is where a continuation's labels go. */
  const homes = new Map<string, BranchIds>();
  for (const record of sink.storedRecords(old.state, old.branch)) {
    const key = keyOf(record);
    const isAuthored = record.type === "label" || record.type === "mark";
    const twins = isAuthored ? [] : current.filter(({ records }) => records.has(key));
    const wanted = [old.stateOf?.(record), old.heir.state];
    const [twin = twins.at(-1)] = wanted.flatMap((state) => twins.filter(({ ref }) => ref.state === state));
    const labelled =
      record.type === "label" &&
      homes.get(
        keyOf({ type: "continuation", series: record.series, f: record.f, cut: record.cut, id: record.continuation }),
      );
    const home = labelled || (record.type === "branch" ? old.heir : (twin?.ref ?? old.heir));
    homes.set(key, home);
    if (twin && record.type === "score") continue;
    if (isAuthored && current.some(({ ref, records }) => ref.state === home.state && records.has(key))) {
      const plural = record.type === "label" ? "Labels" : "Marks";
      sink.count(`${plural} of a moved branch that gave way to the same author's ${record.type} on its new place`);
      continue;
    }

    const others = twins.flatMap(({ records }) => records.get(key) ?? []).map(flattenRecord);
    const fields = twin ? onlyIn(flattenRecord(record), others, survey) : flattenRecord(record);
    if (!Object.keys(fields).length) continue;
    const place = record.type === "branch" ? { state: home.state, id: home.branch } : { ...placeOf(record), ...home };
    sink.restore({ ...fields, ...place, type: record.type });
  }
}

const PLACE = ["series", "f", "cut", "id", "monitor", "continuation", "by", "outcome"];
const BY_NAME = ["factors", "outcomes", "counts"];

const placeOf = (record: Fields) =>
  Object.fromEntries(PLACE.flatMap((field) => (record[field] === undefined ? [] : [[field, record[field]]])));
const keyOf = (record: Fields) => JSON.stringify([record.type, record.type !== "branch" && placeOf(record)]);

/** The fields that none of the others has, less those that came from the table's own columns. */
function onlyIn(fields: Fields, others: Fields[], survey: Survey): Fields {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([field, value]) => {
      if (value == null) return [];
      if (BY_NAME.includes(field) && isObject(value)) {
        const theirs = others.map((other) => other[field]).filter(isObject);
        const kept = onlyIn(value, theirs, survey);
        return Object.keys(kept).length ? [[field, kept]] : [];
      }
      const isColumn = survey.columnNames.has(field.replace(/^column:/, ""));
      return isColumn || others.some((other) => other[field] != null) ? [] : [[field, value]];
    }),
  );
}
