import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight } from "lucide-react";
import { IconButton } from "./button";
import { count } from "./format";

type Props = { noun: string; page: number; pageSize: number; total: number; onPage: (page: number) => void };

/** Shows nothing where all fits on one page. */
export function Pager({ noun, page, pageSize, total, onPage }: Props) {
  const last = Math.ceil(total / pageSize) - 1;
  if (last < 1) return null;
  return (
    <div className="flex items-center text-xs text-muted tabular-nums">
      <IconButton label={`First ${noun}`} icon={ChevronFirst} disabled={page === 0} onClick={() => onPage(0)} />
      <IconButton label={`Earlier ${noun}`} icon={ChevronLeft} disabled={page === 0} onClick={() => onPage(page - 1)} />
      <span className="px-1">
        {count(page * pageSize + 1)}–{count(Math.min(total, (page + 1) * pageSize))} of {count(total)} {noun}
      </span>
      <IconButton
        label={`Later ${noun}`}
        icon={ChevronRight}
        disabled={page >= last}
        onClick={() => onPage(page + 1)}
      />
      <IconButton label={`Last ${noun}`} icon={ChevronLast} disabled={page >= last} onClick={() => onPage(last)} />
    </div>
  );
}
