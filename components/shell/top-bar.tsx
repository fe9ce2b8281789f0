"use client";

import { SunMoon } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { Account } from "./account";
import { ShortcutsDialog } from "./shortcuts-dialog";

export function TopBar({ children }: { children?: ReactNode }) {
  return (
    <header className="flex min-h-11 flex-wrap items-center gap-x-3 border-b bg-surface px-4">
      <Link href="/" className="flex h-11 items-center gap-1.5 font-semibold tracking-tight">
        <svg
          viewBox="0 0 24 24"
          className="size-5"
          fill="none"
          strokeWidth="2.4"
          strokeLinecap="round"
          aria-hidden="true"
        >
          <path d="M9 12c5 0 5-7 12-7" className="stroke-positive" />
          <path d="M9 12c5 0 5 7 12 7" className="stroke-negative" />
          <path d="M2 12h7" className="stroke-ink" />
          <circle cx="9" cy="12" r="2.8" className="fill-ink" />
        </svg>
        Forkpoint
      </Link>
      {children}
      <div className="ml-auto flex items-center gap-0.5">
        <ShortcutsDialog />
        <IconButton label="Switch between light and dark" icon={SunMoon} onClick={toggleTheme} />
        <Account />
      </div>
    </header>
  );
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing outside secure contexts.
  document.cookie = `forkpoint-theme=${dataset.theme}; path=/; max-age=31536000; samesite=strict`;
}
