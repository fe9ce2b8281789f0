import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { allRows } from "@/components/charts/all-rows";
import { TablePanel } from "@/components/charts/export-panel";
import { numberFigure } from "@/components/charts/table-cells";
import { useApi, useApiClient } from "@/components/shell/api";
import { studyHref } from "@/components/study/hrefs";
import { Select } from "@/components/ui/controls";
import { EstimateText } from "@/components/ui/estimate";
import { fixed2, fixed3 } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Loaded } from "@/components/ui/loaded";
import { Pager } from "@/components/ui/pager";
import { type CurveKey, curveHeading, summedMetric } from "@/server/analysis/metrics/metric-table";
import { clampPage } from "@/server/analysis/page-of";
import { visible } from "@/server/core/study/visible";
import type { CurveLine, CurvesInput } from "./curve-lines";
import { useCurveParams } from "./use-curve-params";

type Props = {
  input: CurvesInput;
  lines: CurveLine[];
  line: CurveLine;
  at: number;
  figure: CurveKey;
  isStale: boolean;
};

const PAGE_SIZE = 10;

const orDash = (value: number | null) => (value === null ? "–" : fixed2(value));

export function PointStates({ input, lines, line, at, figure, isStale }: Props) {
  const [api, client] = [useApi(), useApiClient()];
  const [{ page }, setParams] = useCurveParams();
  const summed = summedMetric(figure);
  const request = { ...input, at, group: line.value, figure: summed, page, limit: PAGE_SIZE };
  const query = useQuery(
    api.metrics.pointStates.queryOptions(request, { enabled: !isStale, placeholderData: keepPreviousData }),
  );
  const estimate = line.curve.find((point) => point.at === at)?.[summed];
  const isFixed = (input.series ?? "fraction") !== "fraction";

  return (
    <TablePanel
      intervalUnit={null}
      note={`Each state's part of: ${curveHeading(summed)}${lines.length > 1 ? `, ${line.label}` : ""}.`}
      table={async () => {
        const { rows } = await allRows((paging) => client.metrics.pointStates.query({ ...request, ...paging }));
        return {
          head: ["State", "q, yes", "q, no", "Its part"],
          rows: rows.map(({ id, qPositive, qNegative, contribution }) => [
            id,
            numberFigure(qPositive, fixed2),
            numberFigure(qNegative, fixed2),
            numberFigure(contribution, fixed3),
          ]),
        };
      }}
      title={`States behind ${isFixed ? `${at} ${input.series}` : `f = ${fixed2(at)}`}`}
      caption={
        estimate && (
          <>
            {curveHeading(summed)}:{" "}
            <span className="text-ink">
              <EstimateText estimate={estimate} />
            </span>
          </>
        )
      }
      help="Click a point of the curve, or use the arrow keys. The states' parts add up to the figure. The columns of q are the means over the branches that ended yes and no."
      actions={
        lines.length > 1 && (
          <Select
            label="Group"
            hideLabel
            value={line.key}
            choices={lines.map(({ key, label }) => ({ value: key, label }))}
            onChange={(group) => setParams({ group, page: null })}
          />
        )
      }
    >
      <Loaded query={query} height={340}>
        {({ study, rows, total }) =>
          total === 0 ? (
            <p className="text-muted">{estimate?.reason}</p>
          ) : (
            <>
              <table className="data-table table-fixed">
                <thead>
                  <tr>
                    <th>Read the state</th>
                    <th className="w-22 text-right">Chance (q), yes runs</th>
                    <th className="w-22 text-right">Chance (q), no runs</th>
                    <th className="w-18 text-right">Its part</th>
                  </tr>
                </thead>
                <tbody>
                  {rows.map(({ id, qPositive, qNegative, contribution, pair }) => (
                    <tr key={id}>
                      <th scope="row" className="wrap-anywhere">
                        <Link
                          data-row
                          title={id}
                          className="link"
                          href={studyHref(study, "reader", {
                            outcome: input.outcome,
                            state: id,
                            ...pair,
                            series: isFixed ? input.series : null,
                          })}
                        >
                          {visible(id)}
                        </Link>
                      </th>
                      <td className="text-right">{orDash(qPositive)}</td>
                      <td className="text-right">{orDash(qNegative)}</td>
                      <td className="text-right">{fixed3(contribution)}</td>
                    </tr>
                  ))}
                </tbody>
              </table>
              <Pager
                noun="states"
                page={clampPage(page, total, PAGE_SIZE)}
                pageSize={PAGE_SIZE}
                total={total}
                onPage={(next) => setParams({ page: next })}
              />
            </>
          )
        }
      </Loaded>
    </TablePanel>
  );
}
