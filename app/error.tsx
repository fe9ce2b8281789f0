"use client";

import { Failure } from "@/components/ui/notices";

export default function ErrorPage({ error, reset }: { error: Error; reset: () => void }) {
  return (
    <main className="mx-auto max-w-xl p-8">
      <Failure message={error.message} onRetry={reset} />
    </main>
  );
}
