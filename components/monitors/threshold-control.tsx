import { nice, tickStep } from "d3-array";
import { NumberField } from "./number-field";
import type { Metrics } from "./selection";
import { IN_PLACE, useMonitorParams } from "./use-monitor-params";

const STEPS = 200;

/** A slider and a number: for the threshold, or for the false-alarm budget that picks one. */
export function ThresholdControl({ range }: Pick<Metrics["alarm"], "range">) {
  const [{ threshold, budget }, setParams] = useMonitorParams();
  if (threshold === null) {
    const percent = Number((100 * budget).toPrecision(10));
    const set = (value: number) => setParams({ budget: Number((value / 100).toPrecision(10)), page: null }, IN_PLACE);
    return (
      <Row label="False-alarm budget" value={percent} min={0} max={50} step={0.5} onChange={set}>
        <NumberField label="False-alarm budget, in percent" value={percent} min={0} max={100} onChange={set} />%
      </Row>
    );
  }
  const { min = 0, max = 1 } = range ?? {};
  const [low, high] = min === max ? [min - 1, max + 1] : nice(min, max, STEPS);
  const set = (value: number) => setParams({ threshold: value, page: null }, IN_PLACE);
  return (
    <Row label="Threshold" value={threshold} min={low} max={high} step={tickStep(low, high, STEPS)} onChange={set}>
      <NumberField label="Threshold, as a number" value={threshold} onChange={set} />
    </Row>
  );
}

type RowProps = Record<"value" | "min" | "max" | "step", number> & {
  label: string;
  onChange: (value: number) => void;
  children: React.ReactNode;
};

function Row({ label, onChange, children, ...slider }: RowProps) {
  return (
    <div className="my-4 flex items-center gap-2">
      <label className="flex min-w-0 flex-1 items-center gap-3 whitespace-nowrap text-muted">
        {label}
        <input
          type="range"
          className="w-0 flex-1"
          onChange={(event) => onChange(event.target.valueAsNumber)}
          {...slider}
        />
      </label>
      {children}
    </div>
  );
}
