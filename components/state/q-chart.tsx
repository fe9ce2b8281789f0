import { least } from "d3-array";
import { type MouseEvent, useMemo, useState } from "react";
import { CartesianGrid, LineChart, usePlotArea, XAxis, YAxis } from "recharts";
import { AXIS, GRID, xLabel, yLabel } from "@/components/charts/axes";
import { ChartPanel } from "@/components/charts/export-panel";
import { useScope } from "@/components/study/use-scope";
import { outcomeStroke } from "@/components/ui/colours";
import { fraction } from "@/components/ui/format";
import { useNavigate } from "@/components/ui/link";
import { Pager } from "@/components/ui/pager";
import { usePlace } from "@/components/ui/use-place";
import { useWidth } from "@/components/ui/use-width";
import { pageOf } from "@/server/analysis/page-of";
import type { StateTree, TreeBranch } from "@/server/analysis/states/describe-state";
import { type CutPoint, pointsOf, withCuts } from "@/server/analysis/states/q-curve";
import { visible } from "@/server/core/study/visible";
import { ConfirmedSteps } from "./confirmed-steps";
import { branchesText, cutRows, qText } from "./cut-text";
import { EndingsLegend } from "./endings-legend";
import { MARGIN, NARROWEST, placeOnLane } from "./tree-layout";

const TICKS = [0, 0.25, 0.5, 0.75, 1];
const MOST_DOTS = 30;
const LINES_A_PAGE = 100;
/** In pixels: how near the pointer must be to pick a cut. */
const REACH = 12;

type Curve = { branch: TreeBranch; points: CutPoint[] };

export function QChart({ state }: { state: StateTree }) {
  const { scope, outcome } = useScope();
  const [page, setPage] = usePlace(["lines", scope, state.id]);
  const [ref, width] = useWidth();
  // A tree that scrolls gives nothing to line up with.
  const margin = width > 0 && width < NARROWEST ? { left: 52, right: 8 } : MARGIN;
  const { lines, paging } = useMemo(() => {
    const curves = state.branches.flatMap((branch) =>
      branch.counts.flatMap((cuts) => (cuts.series === state.series && cuts.n?.some(Boolean) ? { branch, cuts } : [])),
    );
    const { items, paging } = pageOf(curves, { page, pageSize: LINES_A_PAGE });
    return {
      paging,
      lines: items.map(({ branch, cuts }) => ({ branch, points: pointsOf(cuts).filter(({ n }) => n) })),
    };
  }, [state, page]);
  const hasConfirmed = lines.some(({ branch }) => branch.confirmed.some(placeOnLane));

  return (
    <ChartPanel
      n={branchesText(
        state,
        lines.map(({ branch }) => branch),
      )}
      intervalUnit={null}
      title={`Chance of ${visible(outcome.name)} along the reasoning`}
      caption={`The share of each cut's continuations that ended yes (q). Each line is a branch.${hasConfirmed ? " A bold step is a jump that a search confirmed on samples of its own." : ""}`}
      actions={<Pager noun="lines" {...paging} onPage={setPage} />}
      rows={() => cutRows(state)}
    >
      <EndingsLegend endings={lines.map(({ branch }) => branch.value)} />
      <div ref={ref}>
        <LineChart
          responsive
          data={[{ f: 0, q: 0 }]}
          accessibilityLayer={false}
          className="h-64 w-full figure:h-56"
          margin={{ top: 8, right: margin.right, bottom: 8, left: 0 }}
        >
          <CartesianGrid {...GRID} />
          <XAxis
            {...AXIS}
            dataKey="f"
            allowDataOverflow
            type="number"
            domain={[0, 1]}
            ticks={TICKS}
            label={xLabel("f, the share of the reasoning kept")}
          />
          <YAxis
            {...AXIS}
            dataKey="q"
            allowDataOverflow
            type="number"
            domain={[0, 1]}
            ticks={TICKS}
            width={margin.left}
            label={yLabel("Chance (q)")}
          />
          <Curves state={state.id} lines={lines} />
        </LineChart>
      </div>
    </ChartPanel>
  );
}

/** A path for each branch and one dot under the pointer. Recharts' own lines would make an element of every cut. */
function Curves({ state, lines }: { state: string; lines: Curve[] }) {
  const { href } = useScope();
  const navigate = useNavigate();
  const { x: left = 0, y: top = 0, width = 0, height = 0 } = usePlotArea() ?? {};
  const [hovered, setHovered] = useState<ReturnType<typeof nearest>>();
  const scales = { x: (f: number) => left + f * width, y: (q: number) => top + (1 - q) * height };
  const x = ({ f }: CutPoint) => scales.x(f);
  const y = ({ q }: CutPoint) => scales.y(q ?? 0);

  const paths = useMemo(
    () =>
      (width > 0 ? lines : []).map(({ branch, points }) => {
        const places = points.map((point) => `${x(point).toFixed(1)} ${y(point).toFixed(1)}`);
        const { stroke, strokeDasharray } = outcomeStroke(branch.value);
        return (
          <g key={branch.id} data-curve stroke={stroke} fill="none">
            <path
              d={`M${places.join("L")}`}
              strokeDasharray={strokeDasharray}
              strokeWidth={lines.length > 20 ? 1 : 1.6}
              strokeOpacity={lines.length > 4 ? 0.7 : 1}
            />
            {points.length <= MOST_DOTS && (
              <path d={`M${places.join("h0M")}h0`} strokeWidth={6} strokeLinecap="round" />
            )}
            <ConfirmedSteps jumps={branch.confirmed} {...scales} />
          </g>
        );
      }),
    [lines, left, top, width, height],
  );

  function nearest({ currentTarget, clientX, clientY }: MouseEvent<SVGGElement>) {
    const box = currentTarget.ownerSVGElement?.getBoundingClientRect() ?? { left: 0, top: 0 };
    const distance = (point: CutPoint) => Math.hypot(box.left + x(point) - clientX, box.top + y(point) - clientY);
    const near = lines.flatMap(({ branch, points }) =>
      points.filter((point) => distance(point) <= REACH).map((point) => ({ branch, point })),
    );
    const found = least(near, ({ point }) => distance(point));
    const cut =
      found &&
      withCuts(found.branch).cuts.find(({ f, series }) => f === found.point.f && series === found.point.series);
    return found && cut && { branch: found.branch, cut };
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the tree above reaches the same cuts by keyboard.
    <g
      className={hovered && "cursor-pointer"}
      onMouseMove={(event) => setHovered(nearest(event))}
      onMouseLeave={() => setHovered(undefined)}
      onClick={(event) => {
        const { branch, cut } = nearest(event) ?? {};
        if (branch && cut) navigate(href("reader", { state, a: branch.id, f: cut.f, series: cut.series }));
      }}
    >
      <rect x={left - REACH} y={top - REACH} width={width + 2 * REACH} height={height + 2 * REACH} fill="transparent" />
      {paths}
      {hovered && (
        <circle
          data-screen-only
          cx={x(hovered.cut)}
          cy={y(hovered.cut)}
          r={4}
          fill={outcomeStroke(hovered.branch.value).stroke}
          stroke="transparent"
          strokeWidth={2 * REACH}
        >
          <title>{`Branch ${visible(hovered.branch.id)} at f = ${fraction(hovered.cut.f)}: ${qText(hovered.cut, hovered.branch.approximate)}`}</title>
        </circle>
      )}
    </g>
  );
}
