import clsx from "clsx";
import type { ReactNode } from "react";
import { Failure } from "./notices";

type Query<T> = {
  data: T | undefined;
  error: { message: string } | null;
  isPlaceholderData?: boolean;
  refetch: () => unknown;
};

/** A query's loading and error states. Data kept from the previous query is dimmed until the new one arrives. */
export function Loaded<T>({
  query,
  height = 240,
  children,
}: {
  query: Query<T>;
  height?: number;
  children: (data: T) => ReactNode;
}) {
  if (query.error) return <Failure message={query.error.message} onRetry={() => query.refetch()} />;
  if (query.data === undefined) {
    return (
      <div
        role="status"
        aria-label="Loading"
        style={{ height }}
        className="rounded-lg bg-sunken motion-safe:animate-pulse"
      />
    );
  }
  return (
    <div
      aria-busy={query.isPlaceholderData}
      className={clsx("min-w-0", query.isPlaceholderData && "opacity-50 transition-opacity delay-200")}
    >
      {children(query.data)}
    </div>
  );
}
