import { outcomeStroke } from "@/components/ui/colours";
import type { Jump } from "@/server/analysis/states/q-curve";
import { placeOnLane } from "./tree-layout";

type Scale = (value: number) => number;

/** A branch's confirmed jumps, drawn bold on a chart of q. They lie between exploratory cuts, which no curve holds. */
export function ConfirmedSteps({ jumps, x, y }: { jumps: Jump[]; x: Scale; y: Scale }) {
  const at = ({ f, positive, n }: Jump["to"]) => `${x(f)} ${y(positive / n)}`;
  return jumps
    .filter(placeOnLane)
    .map(({ from, to, value }) => (
      <path
        key={to.f}
        data-confirmed
        d={`M${at(from)}L${at(to)}`}
        stroke={outcomeStroke(value > 0).stroke}
        strokeWidth={4}
        strokeLinecap="round"
      />
    ));
}
