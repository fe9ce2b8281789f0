import { groups } from "d3-array";
import { Highlighter } from "lucide-react";
import { type ComponentProps, memo } from "react";
import { EditNodes } from "@/components/edits/edit-nodes";
import { NEGATIVE, POSITIVE, qColour } from "@/components/ui/colours";
import { plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { notesText } from "@/components/ui/note-count";
import { OutcomeGlyph, type Verdict, verdictWord } from "@/components/ui/outcome-mark";
import type { CutDetail } from "@/server/analysis/states/q-curve";
import { isListed, isPlanned } from "@/server/core/study/cuts";
import { visible } from "@/server/core/study/visible";
import { JumpLines } from "./tree-jumps";
import { clip, LABEL, LETTER, MOST_LEAVES, NODE_RADIUS, xOf } from "./tree-layout";

type Props = ComponentProps<typeof JumpLines> & { rootY: number };

const ROOT_X = 12;
const BEND = 14;
/** A band has one path for each of this many steps of colour. */
const SHADES = 20;
const BAND = { gap: 9, height: 66 };

/** One branch: its stem from the root, its cuts, and how it ended. */
export const TreeLane = memo(function TreeLane({ state, lane, width, rootY, hrefAt, sentences }: Props) {
  const { branch, kind, y } = lane;
  const x = (f: number) => xOf(f, width);
  const planned = branch.cuts.filter(({ series }) => isPlanned(series));
  const listed = branch.namedCuts.filter(({ series }) => isListed(series));
  const opening =
    branch.opening?.replace(/\s+/g, " ").trim() ||
    (branch.error ? `Error: ${branch.error}` : branch.turns ? `${branch.turns} turns` : "");

  return (
    <g>
      <path
        d={`M${ROOT_X} ${rootY}${y > rootY ? `V${y - BEND}q0 ${BEND} ${BEND} ${BEND}` : ""}H${x(1) + 22}`}
        fill="none"
        className="stroke-line-strong"
        strokeWidth={1.4}
      />
      {kind === "bare" && (
        <text x={x(0) + 6} y={y - 6} className="fill-muted text-xs">
          {clip(visible(opening), (x(1) - x(0)) / LETTER)}
        </text>
      )}
      {kind === "band" && <Band cuts={planned} x={x} y={y} />}
      {(kind === "band" ? branch.cuts.filter(({ series }) => !isPlanned(series)) : branch.cuts).map((cut) => (
        <CutNode
          key={cut.id}
          cut={cut}
          x={x(cut.f)}
          y={y}
          withLeaves={kind === "nodes" && !isCrowded(cut, branch.cuts, x)}
        />
      ))}
      {listed.length > 0 && <EditNodes state={state} branch={branch.id} x={x} y={y} />}
      <JumpLines {...{ state, lane, width, hrefAt, sentences }} />
      <Link href={hrefAt(branch.id)} aria-label={`Read branch ${branch.id}: ${verdictWord(branch.value)}`}>
        <OutcomeGlyph value={branch.value} x={x(1) + 29} y={y} r={5.5} />
        <text x={x(1) + 41} y={y + 4} className="fill-ink text-xs font-medium hover:underline">
          {clip(visible(branch.id), 12)}
        </text>
        {listed.length > 0 && (
          <text x={x(1) + 41} y={y + 15} className={LABEL}>
            +{plural(listed.length, "other cut")}
          </text>
        )}
      </Link>
      {branch.notes > 0 && (
        <g data-noted className="text-marked">
          <title>{notesText(branch.notes)}</title>
          <Highlighter x={x(1) + 41} y={y - 20} size={12} />
          <text x={x(1) + 55} y={y - 10} className="fill-marked text-[11px]">
            {branch.notes}
          </text>
        </g>
      )}
    </g>
  );
});

const leafGap = (leaves: number) => (leaves > 5 ? 8 : 11);

/** The width of a cut's leaves, or of the count that stands for them. */
function leavesWidth({ positive, n, unknown }: CutDetail): number {
  const leaves = n + unknown;
  return leaves > MOST_LEAVES ? `${positive}/${n}`.length * LETTER + 2 : leaves * leafGap(leaves);
}

/** An exploratory cut leaves the room under it to a planned or larger cut that lies too near for both. */
function isCrowded(cut: CutDetail, cuts: CutDetail[], x: (f: number) => number): boolean {
  const isBefore = (other: CutDetail) =>
    other.series !== "exploratory" || other.n > cut.n || (other.n === cut.n && other.f < cut.f);
  return (
    cut.series === "exploratory" &&
    cuts.some(
      (other) => isBefore(other) && Math.abs(x(other.f) - x(cut.f)) < (leavesWidth(other) + leavesWidth(cut)) / 2,
    )
  );
}

function CutNode({ cut, x, y, withLeaves }: { cut: CutDetail; x: number; y: number; withLeaves: boolean }) {
  const { positive, n, unknown, q } = cut;
  const leaves: Verdict[] =
    n + unknown > MOST_LEAVES
      ? []
      : [...Array(positive).fill(true), ...Array(n - positive).fill(false), ...Array(unknown).fill(null)];
  const leafX = (index: number) => x + (index - (leaves.length - 1) / 2) * leafGap(leaves.length);
  const isExploratory = cut.series === "exploratory";
  return (
    <g data-cut={cut.f}>
      {withLeaves && leaves.length > 0 && (
        <>
          <path
            d={leaves.map((_, index) => `M${x} ${y}L${leafX(index)} ${y + 18}`).join("")}
            className="stroke-line-strong"
            strokeWidth={0.8}
          />
          {leaves.map((value, index) => (
            <OutcomeGlyph
              key={leafX(index)}
              value={value}
              x={leafX(index)}
              y={y + 22}
              r={leaves.length > 5 ? 3 : 3.6}
            />
          ))}
        </>
      )}
      {withLeaves && leaves.length === 0 && n > 0 && (
        <text x={x} y={y + 23} textAnchor="middle" className={LABEL}>
          {positive}/{n}
        </text>
      )}
      <circle
        cx={x}
        cy={y}
        r={NODE_RADIUS}
        fill={q === null ? "var(--color-surface)" : qColour(q)}
        className={isExploratory ? "stroke-ink" : q === null ? "stroke-line-strong" : "stroke-surface"}
        strokeWidth={1.5}
        strokeDasharray={isExploratory ? "2.5 2" : undefined}
      />
    </g>
  );
}

/** Many cuts: each is a slice of the lane, over a column of its samples with the positive ones at the foot. */
function Band({ cuts, x, y }: { cuts: CutDetail[]; x: (f: number) => number; y: number }) {
  const top = y + BAND.gap;
  const columns = cuts.flatMap(({ f, q }, index) => {
    const left = x(f);
    return q === null ? [] : { q, left, width: Math.max(1, x(cuts[index + 1]?.f ?? 1) - left) };
  });
  const boxes = (some: typeof columns, from: number, height: (q: number) => number) =>
    some
      .map(
        ({ q, left, width }) =>
          `M${left.toFixed(2)} ${from}h${width.toFixed(2)}v${height(q).toFixed(1)}H${left.toFixed(2)}z`,
      )
      .join("");
  return (
    <g>
      <g shapeRendering="crispEdges">
        {groups(columns, ({ q }) => Math.round(q * SHADES) / SHADES).map(([shade, some]) => (
          <path key={shade} d={boxes(some, y - 6, () => 12)} fill={qColour(shade)} />
        ))}
        <path d={boxes(columns, top, (q) => (1 - q) * BAND.height)} fill={NEGATIVE} fillOpacity={0.2} />
        <path d={boxes(columns, top + BAND.height, (q) => -q * BAND.height)} fill={POSITIVE} fillOpacity={0.5} />
      </g>
      <text x={x(1) + 6} y={top + 14} className={LABEL}>
        q = 1
      </text>
      <text x={x(1) + 6} y={top + BAND.height} className={LABEL}>
        q = 0
      </text>
    </g>
  );
}
