import clsx from "clsx";
import { ChevronDown, ChevronUp } from "lucide-react";
import { useQueryStates } from "nuqs";
import { type ReactNode, useEffect, useRef } from "react";
import { readerParams } from "@/components/study/hrefs";
import { Button } from "@/components/ui/button";
import { useKey } from "@/components/ui/use-key";

const KEYS = { samples: "s", label: "l" } as const;
type Drawer = keyof typeof KEYS;

/** Which drawer is open under the text. Both sides open together, so that their rows stay level. */
export function useDrawer() {
  const [{ drawer }, setParams] = useQueryStates(readerParams);
  const setDrawer = (next: Drawer | null) => void setParams({ drawer: next }, { history: "replace" });
  return { drawer, setDrawer, toggle: (name: Drawer) => setDrawer(drawer === name ? null : name) };
}

/** A key presses the left side's button and leaves the focus there, so that Tab goes on into the drawer. */
export function useDrawerKeys(): void {
  const press = (name: Drawer) => {
    const button = document.querySelector<HTMLElement>(`[data-drawer=${name}]`);
    button?.focus();
    button?.click();
  };
  useKey(KEYS.samples, () => press("samples"));
  useKey(KEYS.label, () => press("label"));
}

export function DrawerButton({ name, children }: { name: Drawer; children: ReactNode }) {
  const { drawer, toggle } = useDrawer();
  const isOpen = drawer === name;
  // Under the context or a chart, the page grows and the drawer opens below the window. A link to it moves nothing.
  const pressed = useRef<HTMLElement>(null);
  useEffect(() => {
    if (isOpen) pressed.current?.closest("[data-dock]")?.scrollIntoView({ block: "nearest" });
    pressed.current = null;
  }, [isOpen]);
  return (
    <Button
      tone="quiet"
      data-drawer={name}
      aria-expanded={isOpen}
      aria-keyshortcuts={KEYS[name]}
      title={`Press ${KEYS[name]}`}
      className="px-2! aria-expanded:bg-sunken aria-expanded:text-ink"
      onClick={({ currentTarget }) => {
        pressed.current = currentTarget;
        toggle(name);
      }}
    >
      {children}
      {isOpen ? <ChevronDown /> : <ChevronUp />}
    </Button>
  );
}

type Props = { summary: ReactNode; buttons: ReactNode; scores: ReactNode; className?: string; children?: ReactNode };

/** The lines under a branch's text, and the open drawer. The drawer takes room from the text and never covers it. */
export function Dock({ summary, buttons, scores, className, children }: Props) {
  return (
    <div data-dock className={clsx("min-w-0", className)}>
      <div className="flex flex-wrap items-start justify-end gap-x-2 py-1 pr-2 pl-4 text-[13px]">
        <div className="flex min-h-7 min-w-0 flex-1 basis-64 flex-wrap items-center gap-x-4">{summary}</div>
        <div className="flex items-center">{buttons}</div>
        <div className="basis-full empty:hidden">{scores}</div>
      </div>
      {children && (
        <div className="relative space-y-3 overflow-auto border-t px-4 py-3 md:max-h-[40dvh]">{children}</div>
      )}
    </div>
  );
}
