import { useSyncExternalStore } from "react";

const KEY = "forkpoint-reviewer";

function subscribe(onChange: () => void) {
  addEventListener("storage", onChange);
  return () => removeEventListener("storage", onChange);
}

function setReviewer(name: string): void {
  localStorage.setItem(KEY, name.trim());
  dispatchEvent(new StorageEvent("storage", { key: KEY }));
}

/** The name that labels are made under, kept in this browser; "" until one is given. */
export function useReviewer() {
  return [
    useSyncExternalStore(
      subscribe,
      () => localStorage.getItem(KEY) ?? "",
      () => "",
    ),
    setReviewer,
  ] as const;
}
