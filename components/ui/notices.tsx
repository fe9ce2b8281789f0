import clsx from "clsx";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { visible } from "@/server/core/study/visible";
import { Button } from "./button";

/** Says what is missing, and in `children` what would fill it. */
export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="rounded-lg border border-dashed border-line-strong px-6 py-8 text-center">
      <p className="font-medium">{title}</p>
      {children && <div className="mx-auto mt-1 max-w-[68ch] text-muted">{children}</div>}
    </div>
  );
}

/** One line in the place of a panel or a button that this study cannot have, which says how to get it. */
export function Hint({ children }: { children: ReactNode }) {
  return <p className="text-[13px] break-words text-muted">{children}</p>;
}

export function Caution({ children }: { children: ReactNode }) {
  return (
    <div className="flex gap-2 rounded-md bg-caution-wash px-3 py-1.5 text-[13px] text-caution">
      <TriangleAlert className="mt-[3px] size-3.5 shrink-0" />
      <div className="min-w-0 break-words">{children}</div>
    </div>
  );
}

export function Failure({ message, onRetry }: { message: string; onRetry?: () => void }) {
  return (
    <div
      role="alert"
      className="flex items-start justify-between gap-4 rounded-lg border border-danger/50 bg-surface px-4 py-3"
    >
      <p className="min-w-0 break-words whitespace-pre-wrap text-danger">{visible(message)}</p>
      {onRetry && <Button onClick={onRetry}>Try again</Button>}
    </div>
  );
}

export function Badge({
  tone = "plain",
  title,
  children,
}: {
  tone?: "plain" | "caution";
  title?: string;
  children: ReactNode;
}) {
  return (
    <span
      title={title}
      className={clsx(
        "inline-block rounded px-1.5 text-[11px] leading-[18px] font-medium whitespace-nowrap",
        tone === "caution" ? "bg-caution-wash text-caution" : "bg-sunken text-muted",
      )}
    >
      {children}
    </span>
  );
}

export function SimulatedBadge() {
  return (
    <Badge tone="caution" title="Made by a simulation. These figures describe no real model.">
      Simulated data
    </Badge>
  );
}
