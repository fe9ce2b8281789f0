import { ArrowLeftRight } from "lucide-react";
import { EstimationControls } from "@/components/study/use-estimation";
import { Button, IconButton } from "@/components/ui/button";
import { Segmented, Select } from "@/components/ui/controls";
import { useKey } from "@/components/ui/use-key";
import { positionText, type Selection } from "./selection";
import { IN_PLACE, useMonitorParams } from "./use-monitor-params";

/** The choices that every panel follows. They stay in sight while the page scrolls. */
export function MonitorControls({
  input: { series },
  at,
  positions,
  names,
  a,
  b,
  onTry,
}: Selection & { onTry?: () => void }) {
  const [params, setParams] = useMonitorParams();
  const moveTo = (position: number | undefined) => {
    if (position !== undefined) void setParams({ at: position, ...(params.stop && { page: null }) }, IN_PLACE);
  };
  useKey("ArrowLeft", () => moveTo(positions.findLast((position) => position < at)));
  useKey("ArrowRight", () => moveTo(positions.find((position) => position > at)));

  // A threshold is on its monitor's scale, so it follows the monitor or goes.
  const thresholdOf = (name?: string) => (name === a ? params.threshold : name === b ? params.thresholdB : null);
  const choose = (first: string, second = "") =>
    setParams({
      a: first,
      b: second || null,
      threshold: thresholdOf(first),
      thresholdB: thresholdOf(second),
      page: null,
    });

  return (
    <div className="top-0 z-10 -mx-1 -my-2 mb-2 flex flex-wrap items-center gap-x-5 gap-y-2 bg-page px-1 py-2 lg:sticky">
      {positions.length > 1 ? (
        <label className="flex items-center gap-2">
          <span className="min-w-16 font-medium tabular-nums">{positionText(series, at)}</span>
          <input
            type="range"
            aria-label="Position"
            aria-valuetext={positionText(series, at)}
            className="w-44"
            max={positions.length - 1}
            value={positions.findLastIndex((position) => position <= at)}
            onChange={(event) => moveTo(positions[event.target.valueAsNumber])}
          />
        </label>
      ) : (
        <p className="text-muted">Scored only at {positionText(series, positions[0] ?? at)}</p>
      )}
      {b !== undefined && (
        <div className="flex flex-wrap items-center gap-1.5">
          <Select label="Monitor A" value={a} choices={names} onChange={(name) => choose(name, name === b ? a : b)} />
          <IconButton label="Swap A and B" icon={ArrowLeftRight} onClick={() => choose(b, a)} />
          <Select label="Monitor B" value={b} choices={names} onChange={(name) => choose(name === a ? b : a, name)} />
        </div>
      )}
      {(b !== undefined || positions.length > 1) && (
        <Segmented
          label="AUC"
          value={params.auc}
          choices={[
            { value: "within", label: "Within states" },
            { value: "pooled", label: "Pooled" },
          ]}
          onChange={(auc) => setParams({ auc })}
        />
      )}
      <EstimationControls />
      {onTry && (
        <Button className="ml-auto" onClick={onTry}>
          Try a monitor
        </Button>
      )}
    </div>
  );
}
