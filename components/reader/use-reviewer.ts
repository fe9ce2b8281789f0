import { useSyncExternalStore } from "react";
import { usePerson } from "@/components/shell/signed-in";

const KEY = "forkpoint-reviewer";

function subscribe(onChange: () => void) {
  addEventListener("storage", onChange);
  return () => removeEventListener("storage", onChange);
}

function setReviewer(name: string): void {
  localStorage.setItem(KEY, name.trim());
  dispatchEvent(new StorageEvent("storage", { key: KEY }));
}

/** The name that labels are made under: the token's, which is fixed, or else one kept in this browser, at first "". */
export function useReviewer() {
  const person = usePerson();
  const chosen = useSyncExternalStore(
    subscribe,
    () => localStorage.getItem(KEY) ?? "",
    () => "",
  );
  return person ? ([person.name, undefined] as const) : ([chosen, setReviewer] as const);
}
