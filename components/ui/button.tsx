import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

const TONES = {
  plain: "border-line-strong bg-surface hover:bg-sunken aria-pressed:border-ink aria-pressed:bg-sunken",
  primary: "border-ink bg-ink text-surface hover:opacity-85",
  quiet: "border-transparent text-muted hover:bg-sunken hover:text-ink",
  danger: "border-danger bg-surface text-danger hover:bg-sunken",
};

type Tone = keyof typeof TONES;

/** For a link that should look like a button. */
export function buttonClass(tone: Tone = "plain"): string {
  return clsx(
    "inline-flex h-7 shrink-0 items-center gap-1.5 rounded-md border px-2.5 text-[13px] font-medium whitespace-nowrap disabled:opacity-50 data-absent:hidden [&>svg.lucide]:size-3.5",
    TONES[tone],
  );
}

export function Button({ tone, className, ...props }: ComponentProps<"button"> & { tone?: Tone }) {
  return <button type="button" className={clsx(buttonClass(tone), className)} {...props} />;
}

export function IconButton({
  label,
  icon: Icon,
  ...props
}: ComponentProps<"button"> & { label: string; icon: LucideIcon }) {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className="inline-grid size-7 shrink-0 place-items-center rounded-md text-muted hover:bg-sunken hover:text-ink disabled:opacity-40"
      {...props}
    >
      <Icon className="size-4" />
    </button>
  );
}
