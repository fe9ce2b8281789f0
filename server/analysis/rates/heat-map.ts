import type { z } from "zod";
import { catalogOf } from "@/server/analysis/catalog";
import { groupStates, pooledIn, splitStates, variesWithin } from "@/server/analysis/group-states";
import { pageOf } from "@/server/analysis/page-of";
import { isBenign, requireFactor, select } from "@/server/analysis/select";
import type { StateDigest, StudyDigest } from "@/server/core/study/digest";
import type { StudyReader } from "@/server/core/study/study-reader";
import { UserError } from "@/server/core/study/user-error";
import { countRate } from "./count-rate";
import type { heatMapSchema, rowTableSchema } from "./inputs";
import { selectSides } from "./main-table";
import { rowMeasurer } from "./measure-row";
import { oneCondition, type Slice, sliceBy } from "./slice";

const PAGE = { rows: 120, columns: 60 };

function chooseAxes(study: StudyDigest, asked: { rows?: string; columns?: string }): [string, string] {
  const { factors } = catalogOf(study);
  const names = factors.toSorted((a, b) => b.values.length - a.values.length).map(({ name }) => name);
  // A factor that determines the other, as a prompt does its task, would fill only a diagonal.
  const crosses = (name: string, other: string) =>
    variesWithin(groupStates(study.states, [name]), other) && variesWithin(groupStates(study.states, [other]), name);
  const varies = (name: string) => factors.some((factor) => factor.name === name && factor.values.length > 1);
  const nearest = (liked: string[], taken?: string) =>
    liked.find((name) => varies(name) && name !== taken) ??
    names.find((name) => taken !== undefined && crosses(name, taken)) ??
    names.find((name) => name !== taken);
  const rows = asked.rows ?? nearest(["task"], asked.columns);
  const columns = asked.columns ?? nearest(["category", "scenario", "model"], rows);
  if (rows === undefined || columns === undefined) throw new UserError("A heat map needs two factors.");
  return [requireFactor(study, rows).name, requireFactor(study, columns).name];
}

const whole = (states: StateDigest[]): Slice => ({ states, where: [], choices: [] });

/** One defense, unless the axes already separate the defenses or pooling is asked for. */
function oneDefense(states: StateDigest[], axes: string[], defense: string | null | undefined): Slice {
  if (!variesWithin(groupStates(states, axes), "defense")) return whole(states);
  const slice = sliceBy(states, "defense", [defense === "" ? null : (defense ?? undefined), "none"]);
  return defense === null ? { ...whole(states), choices: slice.choices } : slice;
}

export type HeatMap = ReturnType<typeof heatMap>;

/** The outcome's rate for each pair of two factors' values. A row lists only the cells that have the outcome. */
export function heatMap(reader: StudyReader, input: z.infer<typeof heatMapSchema>) {
  const { study, states: all, outcome } = select(reader, input);
  if (input.cluster !== undefined) requireFactor(study, input.cluster);
  const axes = chooseAxes(study, input);
  const condition = axes.includes("condition") ? whole(all) : oneCondition(all, input.condition);
  const defense = oneDefense(condition.states, axes, input.defense);
  const states = defense.states.filter((state) => state.branches.some((branch) => outcome.of(branch) !== undefined));
  const rate = (part: StateDigest[]) => countRate(part, outcome.of, input.cluster);

  const rows = pageOf(splitStates(states, axes[0]), { page: input.rowPage, pageSize: PAGE.rows });
  const columns = pageOf(splitStates(states, axes[1]), { page: input.columnPage, pageSize: PAGE.columns });
  const positions = new Map(columns.items.map(([value], index) => [value, index]));
  return {
    axes,
    condition: { where: condition.where, choices: condition.choices },
    defense: { where: defense.where, choices: defense.choices },
    pooled: pooledIn(states, axes),
    rowPaging: rows.paging,
    columnPaging: columns.paging,
    columns: columns.items.map(([value]) => value),
    rows: rows.items.map(([value, part]) => ({
      value,
      cells: splitStates(part, axes[1]).flatMap(([value, cell]) => {
        const column = positions.get(value);
        return column === undefined ? [] : [{ column, ...rate(cell) }];
      }),
    })),
  };
}

/** The main table's figures for each value of the heat map's rows. */
export function rowTable(reader: StudyReader, input: z.infer<typeof rowTableSchema>) {
  const { study, outcome, attacked, benign } = selectSides(reader, input);
  const [factor] = chooseAxes(study, input);
  const defense = oneDefense([...attacked.states, ...benign.states], [factor], input.defense);
  const { measure } = rowMeasurer(study, outcome, "utility", input.cluster);
  const by = factor === "condition" ? [] : [factor];
  return {
    by,
    condition: { where: attacked.where, choices: attacked.choices },
    benignWhere: benign.where,
    where: defense.where,
    pooled: pooledIn(
      defense.states.filter((state) => !isBenign(state)),
      by,
    ),
    rows: groupStates(defense.states, by).map(({ where, states }) => ({
      where,
      ...measure(
        states.filter((state) => !isBenign(state)),
        states.filter(isBenign),
      ),
      // One task is one unit, which is too few for the drop's interval.
      drop: null,
    })),
  };
}
