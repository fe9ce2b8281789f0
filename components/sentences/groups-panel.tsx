import { max } from "d3-array";
import { INTERVAL_KINDS } from "@/components/charts/caption";
import { TablePanel } from "@/components/charts/export-panel";
import { estimateFigure, numberFigure } from "@/components/charts/table-cells";
import { PooledCaution } from "@/components/study/pooled-caution";
import { useScope } from "@/components/study/use-scope";
import { Select } from "@/components/ui/controls";
import { DataTable } from "@/components/ui/data-table";
import { EstimateText } from "@/components/ui/estimate";
import { count, fixed3, percent, plural, signed } from "@/components/ui/format";
import { MaybeLink } from "@/components/ui/link";
import { Caution } from "@/components/ui/notices";
import { DIRECTIONS } from "@/server/analysis/sentences/change";
import { nameOf } from "@/server/analysis/sentences/group-name";
import type { SpanGroup, SpanGroups } from "@/server/analysis/sentences/group-spans";
import { isPlanned } from "@/server/core/study/cuts";
import { sourceWord } from "@/server/core/study/span-tags";
import { visible } from "@/server/core/study/visible";
import { headline } from "./headline";
import { sourcesText } from "./tag-sources";
import { directionText, type Narrowing, useSentenceParams, useSpansHref } from "./use-sentence-params";

const HELP =
  "A span is the text between two neighbouring cuts, and its jump is the change in the outcome's chance (q) across it. Movement is a group's share of all squared jumps, each less its sampling noise, so it can fall below 0% or above 100%. The mean jump shows the direction. A span with two tags counts in both groups. The intervals are not corrected for the number of groups.";

export function GroupsPanel({ found }: { found: SpanGroups }) {
  const { outcome } = useScope();
  const spansHref = useSpansHref();
  const [params] = useSentenceParams();
  const { by, factor, groups, meanJumpUnit, notes } = found;
  const title = factor ?? (by === "tag" ? "Tag" : "Direction");
  const label = (group: SpanGroup) => {
    const name = nameOf(group);
    if (by === "direction") return name === null ? "unknown" : directionText(name, outcome.title);
    return name ?? `no ${factor ?? "tag"}`;
  };
  const link = (group: SpanGroup, more?: Narrowing) => {
    if (factor !== undefined) return spansHref({ where: [{ factor, value: nameOf(group) }], ...more });
    if (by === "tag") return spansHref({ tag: group.tag, untagged: group.tag === null, ...more });
    const direction = DIRECTIONS.find((one) => one === group.direction);
    return direction && spansHref({ direction, ...more });
  };
  const widest = max(groups, ({ movement, share }) => Math.max(movement.value ?? 0, share)) || 1;
  const said = headline(found, outcome.title);
  const doubt = groups.find(({ movement }) => movement.note)?.movement.note;
  const isOneState = found.states === 1;

  return (
    <TablePanel
      title="What moves the outcome"
      help={HELP}
      caption={`${plural(found.sentences, "span")} of reasoning in ${plural(found.states, "state")}. Each group's share of the movement in the chance of ${visible(outcome.title)}, beside its share of the sentences.`}
      actions={<GroupControls found={found} />}
      intervalUnit={meanJumpUnit}
      intervalKind={`movement: ${INTERVAL_KINDS.bootstrap}; mean jump: delta method`}
      n={plural(found.sentences, "span")}
      pooled={found.pooled}
      note={notes.join(" ")}
      table={() => ({
        head: [
          title,
          "Sentences",
          "Share of sentences",
          "Movement",
          "Mean jump",
          "Clear",
          ...(by === "tag" ? ["Source"] : []),
        ],
        rows: groups.map((group) => [
          label(group),
          group.sentences,
          numberFigure(group.share, percent),
          estimateFigure(group.movement, { format: percent }),
          estimateFigure(group.meanJump, { format: fixed3 }),
          group.clear,
          ...(by === "tag" ? [sourcesText(group.sources)] : []),
        ]),
      })}
    >
      <div className="space-y-2">
        {said.length > 0 && <p className="max-w-[110ch] font-medium wrap-anywhere">{visible(said.join(" "))}</p>}
        {doubt && <Caution>{doubt}</Caution>}
        <PooledCaution pooled={found.pooled} />
        <div className="max-h-[28rem] overflow-y-auto">
          <DataTable
            label="Groups of sentences"
            className="whitespace-nowrap"
            rows={groups}
            rowKey={(group) => JSON.stringify(nameOf(group))}
            isCurrent={({ tag, direction }) =>
              (tag === null ? params.untagged : tag === params.tag) ||
              (direction != null && direction === params.direction)
            }
            columns={[
              {
                title: visible(title),
                isHeader: true,
                cell: (group) => (
                  <>
                    <MaybeLink href={link(group)}>{visible(label(group))}</MaybeLink>{" "}
                    <span className="text-xs font-normal text-muted">{visible(sourcesText(group.sources))}</span>
                  </>
                ),
              },
              {
                title: "Share of sentences",
                cell: ({ share, sentences }) => (
                  <>
                    <Bar share={share / widest} className="bg-line-strong" />
                    {percent(share)} <span className="text-xs text-muted">{count(sentences)}</span>
                  </>
                ),
              },
              {
                title: "Share of movement",
                cell: ({ movement }) => (
                  <span className="flex items-baseline">
                    <Bar share={(movement.value ?? 0) / widest} className="bg-series-1" />
                    {isOneState && movement.value !== null && !movement.note ? (
                      <span className="font-medium">{percent(movement.value)}</span>
                    ) : (
                      <EstimateText estimate={movement} format={percent} />
                    )}
                  </span>
                ),
              },
              by !== "direction" && {
                title: "Mean jump",
                cell: ({ meanJump }) => (
                  <EstimateText
                    estimate={meanJump}
                    format={signed(fixed3)}
                    unit={isOneState ? "transcript" : "state"}
                  />
                ),
              },
              {
                title: "Clear jumps",
                cell: (group) => (
                  <MaybeLink href={group.clear ? link(group, { clear: true }) : undefined}>
                    {count(group.clear)}
                  </MaybeLink>
                ),
              },
            ]}
          />
        </div>
        {notes.length > 0 && <p className="max-w-[130ch] text-xs text-muted">{notes.join(" ")}</p>}
      </div>
    </TablePanel>
  );
}

function Bar({ share, className }: { share: number; className: string }) {
  return (
    <span aria-hidden="true" className="mr-2 inline-block h-2 w-8 shrink-0 rounded-xs bg-sunken xl:w-28">
      <span className={`block h-full rounded-xs ${className}`} style={{ width: `${100 * Math.max(0, share)}%` }} />
    </span>
  );
}

function GroupControls({ found: { by, factor, tagSources } }: { found: SpanGroups }) {
  const { catalog } = useScope();
  const [params, setParams] = useSentenceParams();
  const series = catalog.series.filter(isPlanned);
  return (
    <>
      <Select
        label="Group by"
        value={params.by ?? (factor === undefined ? by : `factor:${factor}`)}
        choices={[
          ...(tagSources.length ? ["tag"] : []),
          "direction",
          ...catalog.factors.map(({ name }) => ({ value: `factor:${name}`, label: name })),
        ]}
        onChange={(by) => setParams({ by })}
      />
      {(tagSources.length > 1 || params.source) && (
        <Select
          label="Tags from"
          value={params.source ?? ""}
          choices={[
            { value: "", label: "all sources" },
            ...tagSources.map((value) => ({ value, label: sourceWord(value) })),
          ]}
          onChange={(source) => setParams({ source: source || null, page: null })}
        />
      )}
      {(series.length > 1 || params.series) && (
        <Select
          label="Cuts"
          value={params.series ?? ""}
          choices={[{ value: "", label: "each state's own" }, ...series]}
          onChange={(series) => setParams({ series: series || null, page: null })}
        />
      )}
    </>
  );
}
