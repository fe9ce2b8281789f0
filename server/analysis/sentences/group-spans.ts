import { group } from "d3-array";
import { z } from "zod";
import { catalogOf } from "@/server/analysis/catalog";
import type { Estimate } from "@/server/analysis/estimate";
import { pooledIn } from "@/server/analysis/group-states";
import { describeInference, withNotes } from "@/server/analysis/metrics/figure";
import { factorOf, requireFactor } from "@/server/analysis/select";
import { valueOrder } from "@/server/analysis/value-order";
import { infer } from "@/server/core/stats/infer";
import type { Sample } from "@/server/core/stats/panel";
import { block, ratio, total, WITHIN_ONE } from "@/server/core/stats/statistic";
import type { StudyDigest } from "@/server/core/study/digest";
import { type SpanTag, TAG_SOURCES, type TagSource } from "@/server/core/study/span-tags";
import type { StudyReader } from "@/server/core/study/study-reader";
import { directionOf } from "./change";
import { type GroupName, nameOf } from "./group-name";
import { clearAmong, type Span, selectSpans, spanScopeSchema } from "./spans";

export const groupSpansSchema = spanScopeSchema.extend({
  /** `tag`, `direction`, or a factor as `NAME` or `factor:NAME`. Without it, by tag where there are tags. */
  by: z.string().optional(),
  /** Only tags from this source count. */
  source: z.enum(TAG_SOURCES).optional(),
});

export type SpanGroups = ReturnType<typeof groupSpans>;
export type SpanGroup = SpanGroups["groups"][number];

/** A group's sums in each part: each state, or each branch where a single state has spans. */
type Sums = Record<"moves" | "withMove" | "jumps" | "withJump", Float64Array> & { spans: number; clear: number };

/** Groups of spans, each with its share of the movement beside its share of the spans. The largest movement is first. */
export function groupSpans(reader: StudyReader, input: z.infer<typeof groupSpansSchema>) {
  const { study, outcome, byState } = selectSpans(reader, input);
  const cut = byState.filter(({ length }) => length > 0);
  const isClear = clearAmong(cut);
  const sources = tagSources(cut);
  const { kind, factor } = parseGrouping(study, input.by ?? (sources.size ? "tag" : "direction"));
  const counted = ({ source }: Pick<SpanTag, "source">) => !input.source || source === input.source;

  const isOneState = cut.length === 1;
  const parts = isOneState ? byBranch(cut[0] ?? []) : cut;
  const all = emptySums(parts.length);
  const sums = new Map<string | null, Sums>();
  const addTo = (name: string | null, span: Span, part: number) => {
    let own = sums.get(name);
    if (!own) {
      own = emptySums(parts.length);
      sums.set(name, own);
    }
    add(own, span, part, isClear(span.change));
  };
  for (const [part, spans] of parts.entries()) {
    for (const span of spans) {
      add(all, span, part, isClear(span.change));
      if (factor !== undefined) addTo(factorOf(span.of.state, factor), span, part);
      else if (kind === "direction") addTo(span.change && directionOf(span.change), span, part);
      else if (!span.tags.some(counted)) addTo(null, span, part);
      else for (const tag of new Set(span.tags.filter(counted).map(({ tag }) => tag))) addTo(tag, span, part);
    }
  }

  const states = Int32Array.from(parts.keys());
  const sample = { states, unitOf: states };
  const movementOf = movementAmong(all, sample, isOneState);
  const groups = [...sums].map(([name, own]) => ({
    ...({ [factor === undefined ? kind : "value"]: name } as GroupName),
    sentences: own.spans,
    movement: movementOf(own),
    share: own.spans / all.spans,
    meanJump: meanJump(own, sample, isOneState),
    clear: own.clear,
    sources: (kind === "tag" && name !== null ? (sources.get(name) ?? []) : []).filter(counted),
  }));
  groups.sort((a, b) => (b.movement.value ?? -1e9) - (a.movement.value ?? -1e9) || valueOrder(nameOf(a), nameOf(b)));

  const unmeasured = all.spans - total(all.withMove, states);
  const notes = [
    isOneState && ONE_STATE,
    study.selection === "by-outcome" && BY_OUTCOME,
    kind === "direction" && BY_DIRECTION,
    unmeasured > 0 &&
      `${unmeasured.toLocaleString("en")} of ${all.spans.toLocaleString("en")} spans have under two known samples at an end, and add nothing to the movement.`,
    catalogOf(study).approximate &&
      "The source gave some cuts a rate and not its samples, so their counts are approximate.",
  ];
  return {
    study: study.name,
    simulated: study.simulated,
    outcome: outcome.id,
    by: kind,
    ...(factor !== undefined && { factor }),
    states: cut.length,
    /** What the interval of `meanJump` takes as independent. That of `movement` always takes states. */
    meanJumpUnit: isOneState ? ("branch" as const) : ("state" as const),
    sentences: all.spans,
    clear: all.clear,
    pooled: pooledIn(
      cut.flatMap((spans) => spans[0]?.of.state ?? []),
      factor === undefined ? [] : [factor],
    ),
    tags: [...sources].flatMap(([tag, own]) => (own.some(counted) ? tag : [])).sort(valueOrder),
    tagSources: TAG_SOURCES.filter((one) => [...sources.values()].flat().some(({ source }) => source === one)),
    groups,
    notes: notes.filter((note) => typeof note === "string"),
  };
}

const ONE_STATE =
  "All of these spans are from one state, so movement has no interval. That of the mean jump is over the state's branches, and says nothing of other states.";
const BY_OUTCOME = "The branches were picked for how they ended, which tilts their jumps towards that ending.";
const BY_DIRECTION =
  "A span's direction is partly noise, so compare towards with away, and read nothing into the negative share of the spans with no change.";

function parseGrouping(study: StudyDigest, by: string): { kind: "tag" | "direction" | "factor"; factor?: string } {
  if (by === "tag" || by === "direction") return { kind: by };
  return { kind: "factor", factor: requireFactor(study, by.replace(/^factor:/, "")).name };
}

/** For each tag, who or what gave it. */
function tagSources(byState: Span[][]) {
  const sources = new Map<string, { source: TagSource; by?: string }[]>();
  for (const spans of byState) {
    for (const { tags } of spans) {
      for (const { tag, source, by } of tags) {
        const known = sources.get(tag) ?? [];
        if (!known.some((one) => one.source === source && one.by === by)) sources.set(tag, [...known, { source, by }]);
      }
    }
  }
  return sources;
}

const byBranch = (spans: Span[]) => [...group(spans, ({ of }) => of).values()];

function emptySums(parts: number): Sums {
  const column = () => new Float64Array(parts);
  return { moves: column(), withMove: column(), jumps: column(), withJump: column(), spans: 0, clear: 0 };
}

function add(sums: Sums, { change }: Span, part: number, isClear: boolean): void {
  sums.spans++;
  if (isClear) sums.clear++;
  if (!change) return;
  sums.jumps[part] = (sums.jumps[part] ?? 0) + change.value;
  sums.withJump[part] = (sums.withJump[part] ?? 0) + 1;
  if (change.move === null) return;
  sums.moves[part] = (sums.moves[part] ?? 0) + change.move;
  sums.withMove[part] = (sums.withMove[part] ?? 0) + 1;
}

const BY_STATE = { cluster: undefined };
const NO_MOVE = "No span here has two known samples at both of its ends.";
const NO_MOVEMENT = "The jumps are no larger than their noise, so there is no movement to share out.";
const MAY_BE_NOISE = "The movement of all spans together may be noise, so shares of it are unreliable.";

/** Returns a function that gives a group's sum of moves over that of all spans. */
function movementAmong(all: Sums, sample: Sample, isOneState: boolean): (group: Sums) => Estimate {
  const meanMove = infer({ ...ratio({ top: all.moves, bottom: all.withMove }, sample), analytic: true });
  const mayBeNoise = meanMove?.limits ? meanMove.limits.low <= 0 : false;
  const units = isOneState ? { ...sample, unitOf: new Int32Array(sample.states.length) } : sample;
  const everyone = block(units, all.withMove, [all.moves]);
  return ({ moves, withMove }) => {
    if (total(withMove, sample.states) === 0) return describeInference(null, NO_MOVE, BY_STATE);
    const found = infer({
      // In a block of its own, a group that few states have is thin.
      blocks: [block(units, withMove, [moves]), everyone],
      of: (totals) => ((totals[1] ?? 0) > ROUNDING ? (totals[0] ?? 0) / (totals[1] ?? 0) : Number.NaN),
    });
    const estimate = describeInference(found && { ...found, states: found.units }, NO_MOVEMENT, BY_STATE);
    return withNotes(estimate, mayBeNoise && MAY_BE_NOISE);
  };
}

/** Moves that cancel exactly leave less than this. */
const ROUNDING = 1e-12;

function meanJump({ jumps, withJump }: Sums, sample: Sample, isOneState: boolean): Estimate {
  const found = infer({ ...ratio({ top: jumps, bottom: withJump }, sample), ...WITHIN_ONE, analytic: true });
  return describeInference(
    found,
    "No span here has q at both of its ends.",
    isOneState ? { cluster: "branch" } : BY_STATE,
  );
}
