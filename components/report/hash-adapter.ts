import { renderQueryString, unstable_createAdapterProvider } from "nuqs/adapters/custom";
import { useMemo } from "react";
import { currentHref, setHref, useQueryString } from "./hash-router";

function updateUrl(search: URLSearchParams, { history }: { history: "push" | "replace" }) {
  setHref(currentHref().path + renderQueryString(search), history);
}

const getSearchParamsSnapshot = () => new URLSearchParams(currentHref().query);

/** Keeps the views' URL state in the hash. */
export const HashAdapter = unstable_createAdapterProvider(function useHashAdapter() {
  const query = useQueryString();
  const searchParams = useMemo(() => new URLSearchParams(query), [query]);
  return { searchParams, updateUrl, getSearchParamsSnapshot };
});
