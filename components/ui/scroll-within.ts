/** Brings `target` into view in its own scrolling box, `share` of the way down, without moving the page. */
export function scrollWithin(target: Element | null | undefined, share = 0.35): void {
  const box = target?.closest(".overflow-auto");
  if (!target || !box) return;
  box.scrollTop += target.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight * share;
}
