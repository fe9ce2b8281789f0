import clsx from "clsx";
import type { ReactNode } from "react";
import { type Estimate, THIN } from "@/server/analysis/estimate";
import { type Format, fixed2, plural, range } from "./format";
import { MaybeLink } from "./link";
import { Badge } from "./notices";
import { Help } from "./popover";

type Props = {
  estimate: Estimate;
  format?: Format;
  /** The transcripts behind the number. */
  href?: string;
  /** What n counts. */
  unit?: string;
};

export function valueText({ value, bound }: Pick<Estimate, "value" | "bound">, format: Format = fixed2): string {
  return value === null ? "undefined" : `${bound ? "at least " : ""}${format(value)}`;
}

/** A lower bound's interval has no upper end that holds. */
export function intervalText(
  { low, high, bound }: Pick<Estimate, "low" | "high" | "bound">,
  format: Format = fixed2,
): string {
  if (low === null || high === null) return "no interval";
  return bound ? `from ${format(low)}` : range({ low, high }, format);
}

export function Thin() {
  return (
    <Badge tone="caution" title={THIN}>
      thin
    </Badge>
  );
}

type TextProps = Props & {
  /** The interval goes on a line of its own, for a table with many columns. */
  isStacked?: boolean;
  /** Follows the value. */
  children?: ReactNode;
};

/** A figure in a table or a sentence: value, interval and n, or why there is none. */
export function EstimateText({ estimate, format = fixed2, href, unit = "state", isStacked, children }: TextProps) {
  const { value, n, reason, note, thin } = estimate;
  const remarks = [reason, note].filter(Boolean).join(" ");
  return (
    <span className="inline-flex flex-wrap items-baseline gap-x-1.5 tabular-nums">
      {value === null ? (
        <span className="text-muted">undefined</span>
      ) : (
        <>
          <span className="font-medium">
            <MaybeLink href={href}>{valueText(estimate, format)}</MaybeLink>
          </span>
          {children}
          <span
            className={clsx("text-xs whitespace-nowrap text-muted", isStacked && "order-last basis-full")}
            title={`95% interval, from ${plural(n, unit)}`}
          >
            {intervalText(estimate, format)} · n&nbsp;{n.toLocaleString("en")}
          </span>
          {thin && <Thin />}
        </>
      )}
      {remarks && (
        <span className="self-center">
          <Help about="this figure">{remarks}</Help>
        </span>
      )}
    </span>
  );
}

/** A headline figure. */
export function EstimateTile({
  title,
  help,
  estimate,
  format = fixed2,
  href,
  unit = "state",
  children,
}: Props & { title: string; help?: ReactNode; children?: ReactNode }) {
  const { value, n, reason, note, thin } = estimate;
  return (
    <section aria-label={title} className="min-w-0 rounded-lg border bg-surface px-4 py-3">
      <div className="flex items-center gap-1.5 text-[13px] text-muted">
        {title}
        {help && <Help about={title}>{help}</Help>}
      </div>
      <p className="mt-0.5 text-2xl font-semibold tracking-tight tabular-nums">
        {value === null ? (
          <span className="text-lg font-normal text-muted">Undefined</span>
        ) : (
          <MaybeLink href={href}>{valueText(estimate, format)}</MaybeLink>
        )}
      </p>
      <div className="mt-0.5 space-y-0.5 text-xs text-muted tabular-nums">
        {value !== null && (
          <p>
            {estimate.low !== null && "95%: "}
            {intervalText(estimate, format)} · {plural(n, unit)} {thin && <Thin />}
          </p>
        )}
        {reason && <p>{reason}</p>}
        {note && <p>{note}</p>}
        {children}
      </div>
    </section>
  );
}
