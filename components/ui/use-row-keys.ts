import { useKey } from "./use-key";

/** Lets j and k move the focus through the page's links marked `data-row`; Enter then follows one. */
export function useRowKeys(): void {
  const move = (step: number) => {
    const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
    const current = rows.findIndex((row) => row.matches(":focus"));
    rows[Math.max(0, Math.min(rows.length - 1, current + step))]?.focus();
  };
  useKey("j", () => move(1));
  useKey("k", () => move(-1));
}
