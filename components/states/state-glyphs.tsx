import { outcomeStroke } from "@/components/ui/colours";
import { OutcomeGlyph } from "@/components/ui/outcome-mark";
import type { StateRow } from "@/server/analysis/states/list-states";

const PER_LINE = 10;
const STEP = 12;

/** One mark per branch, in two lines at most. */
export function OutcomeStrip({ strip, branches, endings }: StateRow) {
  const shown = strip.slice(0, 2 * PER_LINE);
  const summary = `${endings.positive} yes, ${endings.negative} no, ${endings.unknown} unknown`;
  return (
    <div className="flex items-center gap-1 text-xs text-muted" title={summary}>
      <svg
        role="img"
        aria-label={summary}
        width={Math.min(shown.length, PER_LINE) * STEP}
        height={shown.length > PER_LINE ? 2 * STEP : STEP}
        className="shrink-0"
      >
        {shown.map(({ id, value }, index) => (
          <OutcomeGlyph
            key={id}
            value={value}
            x={STEP * ((index % PER_LINE) + 0.5)}
            y={STEP * (Math.floor(index / PER_LINE) + 0.5)}
          />
        ))}
      </svg>
      {branches > shown.length && `+${branches - shown.length}`}
    </div>
  );
}

const [WIDTH, HEIGHT] = [126, 32];

export function Sparkline({ lines }: { lines: StateRow["spark"] }) {
  if (!lines.length) return null;
  return (
    <svg
      role="img"
      aria-label="The chance of the outcome along each branch's reasoning"
      width={WIDTH}
      height={HEIGHT}
      className="rounded-sm bg-sunken/70"
    >
      {lines.map(({ id, value, points }) => (
        <polyline
          key={id}
          points={points
            .map(({ f, q }) => `${(2 + f * (WIDTH - 4)).toFixed(1)},${(HEIGHT - 2 - q * (HEIGHT - 4)).toFixed(1)}`)
            .join(" ")}
          fill="none"
          strokeWidth={1.2}
          strokeLinejoin="round"
          opacity={0.85}
          {...outcomeStroke(value)}
        />
      ))}
    </svg>
  );
}
