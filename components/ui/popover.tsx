import * as Radix from "@radix-ui/react-popover";
import { CircleHelp } from "lucide-react";
import type { ReactNode } from "react";

export function Popover({ trigger, label, children }: { trigger: ReactNode; label: string; children: ReactNode }) {
  return (
    <Radix.Root>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          aria-label={label}
          align="start"
          sideOffset={6}
          collisionPadding={12}
          className="z-50 max-w-[min(24rem,calc(100vw-1.5rem))] rounded-lg border bg-surface p-3 text-[13px] shadow-lg outline-none"
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** A question mark that opens an explanation of `about`. */
export function Help({ about, children }: { about: string; children: ReactNode }) {
  return (
    <Popover
      label={about}
      trigger={
        <button
          type="button"
          aria-label={`About ${about}`}
          className="-m-1 inline-grid size-6 shrink-0 place-items-center align-middle text-muted hover:text-ink"
        >
          <CircleHelp className="size-3.5" />
        </button>
      }
    >
      <div className="space-y-2">{children}</div>
    </Popover>
  );
}
