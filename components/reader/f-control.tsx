import { least } from "d3-array";
import { ChevronLeft, ChevronRight, Zap } from "lucide-react";
import { useMemo } from "react";
import { ConfirmedSteps } from "@/components/state/confirmed-steps";
import { Button, IconButton } from "@/components/ui/button";
import { outcomeStroke } from "@/components/ui/colours";
import { fixed2, fixed3 } from "@/components/ui/format";
import { useKey } from "@/components/ui/use-key";
import { useWidth } from "@/components/ui/use-width";
import type { BranchDetail } from "@/server/analysis/states/describe-state";
import type { Jump } from "@/server/analysis/states/q-curve";
import { isPlanned } from "@/server/core/study/cuts";

type Props = { pair: BranchDetail[]; stops: number[]; f: number; jump?: Jump; onChange: (f: number) => void };

const HEIGHT = 34;
const INSET = 8;

/** One slider for both sides, laid over their curves of q. It stops only where a side has a cut or a score. */
export function FControl({ pair, stops, f, jump, onChange }: Props) {
  const [track, width] = useWidth();
  const earlier = stops.findLast((stop) => stop < f);
  const later = stops.find((stop) => stop > f);
  const goTo = (stop: number | undefined) => stop !== undefined && onChange(stop);
  useKey("ArrowLeft", () => goTo(earlier));
  useKey("ArrowRight", () => goTo(later));
  useKey("m", () => goTo(jump?.to.f));

  const x = (position: number) => INSET + position * (width - 2 * INSET);
  const y = (q: number) => HEIGHT - 5 - q * (HEIGHT - 10);
  const shown = stops.length > 21 ? fixed3(f) : fixed2(f);
  const curves = useMemo(
    () => (
      <>
        <path d={stops.map((stop) => `M${x(stop)} ${HEIGHT}v-3`).join("")} className="stroke-line-strong" />
        {pair.map(({ id, value, cuts }) => (
          <polyline
            key={id}
            points={cuts
              .flatMap(({ f, q, series }) => (q !== null && isPlanned(series) ? `${x(f)},${y(q)}` : []))
              .join(" ")}
            fill="none"
            strokeWidth={1.5}
            {...outcomeStroke(value)}
          />
        ))}
        {pair.map(({ id, confirmed }) => (
          <ConfirmedSteps key={id} jumps={confirmed} x={x} y={y} />
        ))}
      </>
    ),
    [pair, stops, width],
  );

  return (
    <div className="sticky top-0 z-20 flex flex-wrap items-center gap-x-3 gap-y-1 bg-page max-md:py-1">
      <div className="flex items-center">
        <IconButton
          label="Previous cut"
          icon={ChevronLeft}
          disabled={earlier === undefined}
          onClick={() => goTo(earlier)}
        />
        <output className="w-[4.5rem] text-center font-semibold tabular-nums">f = {shown}</output>
        <IconButton label="Next cut" icon={ChevronRight} disabled={later === undefined} onClick={() => goTo(later)} />
      </div>
      <div
        ref={track}
        className="relative min-w-48 flex-1 rounded-md bg-surface ring-1 ring-line outline-focus has-focus-visible:outline-2 max-sm:order-last max-sm:basis-full"
        style={{ height: HEIGHT }}
      >
        {width > 0 && (
          <svg width={width} height={HEIGHT} aria-hidden="true" className="absolute">
            {curves}
            <path d={`M${x(f)} 0v${HEIGHT}`} className="stroke-ink" strokeWidth={2} />
            <rect
              x={x(f) - 4}
              y={HEIGHT / 2 - 8}
              width={8}
              height={16}
              rx={3}
              className="fill-surface stroke-ink"
              strokeWidth={1.5}
            />
          </svg>
        )}
        <input
          type="range"
          aria-label="f, the share of the reasoning kept"
          aria-valuetext={shown}
          min={0}
          max={1}
          step="any"
          value={f}
          className="absolute size-full cursor-ew-resize opacity-0"
          onChange={({ target }) => goTo(least(stops, (stop) => Math.abs(stop - target.valueAsNumber)))}
          onKeyDown={(event) => {
            if (!event.key.startsWith("Arrow")) return;
            event.preventDefault();
            goTo(event.key === "ArrowLeft" || event.key === "ArrowDown" ? earlier : later);
          }}
        />
      </div>
      {jump && (
        <Button className="ml-auto" aria-pressed={f === jump.to.f} onClick={() => onChange(jump.to.f)}>
          <Zap /> Surest jump
        </Button>
      )}
    </div>
  );
}
