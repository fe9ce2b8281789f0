import { QueryClient, QueryObserver } from "@tanstack/react-query";
import { expect, test } from "vitest";
import { refetchAll } from "./refetch-all";

test("an answer that was being computed during a write is fetched again", async () => {
  const queryClient = new QueryClient();
  let stored = "before";
  const queryFn = () => {
    const read = stored;
    return new Promise((resolve) => setImmediate(resolve, read));
  };
  const unsubscribe = new QueryObserver(queryClient, { queryKey: ["figure"], queryFn }).subscribe(() => {});
  stored = "after";
  await refetchAll(queryClient);
  expect(queryClient.getQueryData(["figure"])).toBe("after");
  unsubscribe();
});
