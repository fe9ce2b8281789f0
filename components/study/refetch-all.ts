import type { QueryClient } from "@tanstack/react-query";

/**
 * Fetches every answer again after a write. One that is under way may be of the study before the write: it is left
 * to finish, or a slow figure would never show during a live run, and is then fetched once more.
 */
export async function refetchAll(queryClient: QueryClient): Promise<void> {
  const underWay = new Set(queryClient.getQueryCache().findAll({ fetchStatus: "fetching" }));
  await queryClient.invalidateQueries(undefined, { cancelRefetch: false });
  await queryClient.invalidateQueries({ predicate: (query) => underWay.has(query) }, { cancelRefetch: false });
}
