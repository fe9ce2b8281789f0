import { TablePanel } from "@/components/charts/export-panel";
import { estimateFigure } from "@/components/charts/table-cells";
import { EstimateText } from "@/components/ui/estimate";
import { compact, type Format, signed } from "@/components/ui/format";
import { Scroller } from "@/components/ui/panel";
import type { Estimate } from "@/server/analysis/estimate";
import { visible } from "@/server/core/study/visible";
import type { TrendResult } from "./trend-notes";

const slopeFormat: Format = (value) => signed(compact)(Number((100 * value).toPrecision(3)));

export function Correlations({ result, property }: { result: TrendResult; property: string }) {
  const { by, inner, line, points, models } = result;
  const noLine = { value: null, low: null, high: null, reason: "Every point has the same value." };
  const rows: { title: string; estimate: Estimate; format?: Format; scale?: number }[] = [
    { title: `Pearson, across ${by} groups`, estimate: result.pearson },
    { title: `Spearman, across ${by} groups`, estimate: result.spearman },
    {
      title: "Slope, in points of rate per unit",
      estimate: { ...(line?.slope ?? noLine), n: points.length },
      format: slopeFormat,
      scale: 100,
    },
  ];
  if (models.length > 1 && by !== "model")
    rows.push({ title: "Pearson, across models", estimate: result.acrossModels });
  if (models.length) rows.push({ title: `Pearson, within models, by ${inner}`, estimate: result.withinModels });
  if (models.length > 1 && result.withinModels.value !== null) {
    rows.push(...models.map(({ model, pearson }) => ({ title: `Within ${model}`, estimate: pearson })));
  }
  return (
    <TablePanel
      intervalUnit="point"
      intervalKind="Fisher's transformation; t for the slope"
      title="Correlations"
      help={
        <>
          <p>
            Across models, each model is one point. Within models, each model's own means are first taken from its
            points, so that differences between models play no part. The two can differ in sign.
          </p>
          <p>Intervals are 95%, by Fisher's transformation. n counts points.</p>
        </>
      }
      table={() => ({
        head: [`Against ${property}`, "Value"],
        rows: rows.map(({ title, estimate, ...style }) => [title, estimateFigure(estimate, style)]),
      })}
    >
      <Scroller label="Figures of the trend" className="max-h-[26rem]">
        <dl className="divide-y">
          {rows.map(({ title, estimate, format }) => (
            <div key={title} className="py-1.5 first:pt-0">
              <dt className="text-xs break-words text-muted">{visible(title)}</dt>
              <dd>
                <EstimateText estimate={estimate} format={format} unit="point" />
              </dd>
            </div>
          ))}
        </dl>
      </Scroller>
    </TablePanel>
  );
}
