export function Key({ children }: { children: string }) {
  return (
    <kbd className="inline-block min-w-5 rounded border border-line-strong bg-sunken px-1 text-center text-[11px] leading-[18px] text-muted">
      {children}
    </kbd>
  );
}
