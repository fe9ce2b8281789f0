import { INTERVAL_KINDS } from "@/components/charts/caption";
import { TablePanel } from "@/components/charts/export-panel";
import { estimateFigure } from "@/components/charts/table-cells";
import { DataTable } from "@/components/ui/data-table";
import { EstimateText } from "@/components/ui/estimate";
import { count, fixed2 } from "@/components/ui/format";
import { CURVE_KEYS, CURVE_METRICS, type CurveKey, curveHeading } from "@/server/analysis/metrics/metric-table";
import { visible } from "@/server/core/study/visible";
import type { CurveLine } from "./curve-lines";
import { useCurveParams } from "./use-curve-params";

type TableProps = { lines: CurveLine[]; figure: CurveKey; at: number; series?: string };

/** Every figure of the one curve, or the chosen figure of each group. */
export function CurveTable({ lines, figure, at, series = "fraction" }: TableProps) {
  const [, setParams] = useCurveParams();
  const [first] = lines;
  if (!first) return null;
  const columns =
    lines.length > 1
      ? lines.flatMap(({ label, curve }) =>
          figure === "ceiling"
            ? [
                { title: `${label}, lower end`, curve, figure },
                { title: `${label}, upper end`, curve, figure: "ceilingHigh" as CurveKey },
              ]
            : { title: label, curve, figure },
        )
      : CURVE_KEYS.filter((key) => key === figure || first.curve.some((point) => point[key].value !== null)).map(
          (key) => ({ title: curveHeading(key), curve: first.curve, figure: key }),
        );

  return (
    <TablePanel
      title="Values"
      caption={`${lines.length > 1 ? `${CURVE_METRICS[figure].title}, with its` : "Each with its"} 95% interval and the number of states.`}
      intervalKind={INTERVAL_KINDS.bootstrap}
      note={`${lines.length > 1 ? `${CURVE_METRICS[figure].title}. ` : ""}n counts states.`}
      table={() => ({
        head: [series === "fraction" ? "f" : series, ...columns.map(({ title }) => title)],
        rows: first.curve.map((point, row) => [
          point.at,
          ...columns.map(({ curve, figure }) => curve[row] && estimateFigure(curve[row][figure])),
        ]),
      })}
    >
      <DataTable
        label="The curves' values"
        className="whitespace-nowrap"
        rows={first.curve}
        rowKey={(point) => point.at}
        isCurrent={(point) => point.at === at}
        columns={[
          {
            title: series === "fraction" ? "f" : series === "words" ? "Words" : "Tokens",
            isHeader: true,
            cell: (point) => (
              <button
                type="button"
                title="List the states behind this point"
                className="link"
                onClick={() => {
                  void setParams({ at: point.at, page: null });
                  scrollTo({ top: 0 });
                }}
              >
                {(series === "fraction" ? fixed2 : count)(point.at)}
              </button>
            ),
          },
          ...columns.map(({ title, curve, figure }) => ({
            title: visible(title),
            cell(_: unknown, row: number) {
              const estimate = curve[row]?.[figure];
              return estimate && <EstimateText estimate={estimate} />;
            },
          })),
        ]}
      />
    </TablePanel>
  );
}
