import clsx from "clsx";
import type { ReactNode } from "react";
import { Help } from "./popover";

export type PanelProps = {
  title: string;
  /** One line under the title. */
  caption?: ReactNode;
  help?: ReactNode;
  /** Controls, at the right of the title. */
  actions?: ReactNode;
  className?: string;
  children: ReactNode;
};

export function Panel({ title, caption, help, actions, className, children }: PanelProps) {
  return (
    <section aria-label={title} className={clsx("min-w-0 rounded-lg border bg-surface p-4", className)}>
      <div className="mb-3 flex flex-wrap items-center justify-between gap-x-4 gap-y-1">
        <div className="flex min-w-0 items-center gap-1.5">
          <h2 className="text-sm font-semibold">{title}</h2>
          {help && <Help about={title}>{help}</Help>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2 max-sm:order-last sm:-my-0.5">{actions}</div>}
        {caption && (
          <div className="min-w-0 basis-full">
            <p className="max-w-[110ch] text-[13px] text-muted">{caption}</p>
          </div>
        )}
      </div>
      {children}
    </section>
  );
}

/** A box that scrolls, and that a keyboard can scroll. For tables wider than a phone. */
export function Scroller({ label, className, children }: { label: string; className?: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling box needs focus to take the arrow keys.
    <section aria-label={label} tabIndex={0} className={clsx("relative overflow-auto", className)}>
      {children}
    </section>
  );
}
