"use client";

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createTRPCClient, httpLink } from "@trpc/client";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import { type ReactNode, useState } from "react";
import type { AppRouter } from "@/server/api/root";
import { ApiProvider } from "./api";

// Answers stay fresh until the study's revision moves. The server is on this machine or network, so the
// browser's idea of being offline means nothing.
const defaultOptions = {
  queries: { staleTime: Number.POSITIVE_INFINITY, retry: false, networkMode: "always" },
  mutations: { networkMode: "always" },
} as const;

export function Providers({ children }: { children: ReactNode }) {
  const [queryClient] = useState(() => new QueryClient({ defaultOptions }));
  const [client] = useState(() => createTRPCClient<AppRouter>({ links: [httpLink({ url: "/api/trpc" })] }));
  return (
    <QueryClientProvider client={queryClient}>
      <ApiProvider trpcClient={client} queryClient={queryClient}>
        <NuqsAdapter defaultOptions={{ history: "push" }}>{children}</NuqsAdapter>
      </ApiProvider>
    </QueryClientProvider>
  );
}
