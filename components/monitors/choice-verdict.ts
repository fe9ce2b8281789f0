import { greatest } from "d3-array";
import { type Format, fixed2, percent } from "@/components/ui/format";
import type { Estimate } from "@/server/analysis/estimate";
import { budgetText } from "@/server/analysis/metrics/metric-table";
import type { Metrics } from "./selection";
import { points, verdict } from "./verdict";

type Named = { name: string; sawAnswer: boolean };

/** The headline of the table of alarms. It rests on recall, and names each figure that would pick another monitor. */
export function choiceVerdict(
  { monitors, lead, budget }: Metrics["alarmTable"],
  ranking: { rows: (Named & { withinAuc: Estimate })[] },
  position: string,
): { headline: string; detail: string } {
  const figure = `recall at ${budgetText(budget)} false alarms`;
  const best = monitors.find(({ name }) => name === lead?.name);
  if (!lead || !best?.recall.value) {
    const detail = monitors.some(({ nearest }) => nearest)
      ? "A monitor that is too coarse for the budget is shown at its nearest operating point."
      : monitors.some(({ sawAnswer }) => sawAnswer)
        ? "A monitor that saw the answer predicts nothing, so it does not count."
        : (monitors[0]?.recall.reason ?? "Try a larger budget.");
    return { headline: `No monitor shows any ${figure}`, detail };
  }

  const said =
    lead.over !== null && lead.recall
      ? verdict(best.name, lead.over, lead.recall, { name: figure, format: points })
      : { headline: `${best.name} has ${percent(best.recall.value)} ${figure}`, detail: "" };
  const rivals = monitors.filter(({ nearest }) => !nearest);
  // The baseline catches little, and so always leaves the most utility.
  const realRivals = rivals.filter(({ isBaseline }) => !isBaseline);
  const { low, value } = best.falseAlarms;
  const dissent = [
    value !== null &&
      value > budget &&
      ahead(best, realRivals, "raises fewer false alarms", (row) => row.falseAlarms, percent, -1),
    ahead(best, rivals, "has more recall", (row) => row.recall, percent),
    ahead(best, rivals, "leaves a lower rate", (row) => row.rateAfter, percent, -1),
    ahead(best, realRivals, "leaves more utility", (row) => row.utilityAfter, percent),
    ahead(best, ranking.rows, `has a higher within-state AUC at ${position}`, (row) => row.withinAuc, fixed2),
  ].filter(Boolean);
  const detail = [
    said.detail,
    low !== null &&
      value !== null &&
      low > budget &&
      `On held-out states ${best.name} exceeds the budget: its false alarms are ${percent(value)}.`,
    dissent.length > 0 && `In this sample other figures disagree with choosing ${best.name}: ${dissent.join("; ")}.`,
  ];
  return { headline: said.headline, detail: detail.filter(Boolean).join(" ") };
}

/** The monitor that does best on a figure, if that is another one and the difference shows in the digits. */
function ahead<Row extends Named>(
  { name }: Named,
  rows: Row[],
  does: string,
  figure: (row: Row) => Estimate,
  format: Format,
  direction = 1,
): string | undefined {
  const values = rows.flatMap((row) => {
    const { value } = figure(row);
    return value === null || row.sawAnswer ? [] : { name: row.name, value };
  });
  const own = values.find((row) => row.name === name);
  const top = greatest(values, ({ value }) => direction * value);
  if (!own || !top || format(top.value) === format(own.value)) return undefined;
  return `${top.name} ${does} (${format(top.value)} against ${format(own.value)})`;
}
