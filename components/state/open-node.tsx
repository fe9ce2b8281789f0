import { useQuery } from "@tanstack/react-query";
import { ArrowRight, X } from "lucide-react";
import { useEffect, useRef } from "react";
import { useApi } from "@/components/shell/api";
import { Plain } from "@/components/text/plain";
import { buttonClass, IconButton } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { Scroller } from "@/components/ui/panel";
import type { CutDetail } from "@/server/analysis/states/q-curve";
import type { BranchRef } from "@/server/core/study/cuts";
import { visible } from "@/server/core/study/visible";
import { CutPanel } from "./cut-panel";
import { type Lane, OPEN_HEIGHT } from "./tree-layout";

type CutProps = { source: BranchRef; cut: CutDetail };

/** The text that led to a cut: that which its move crossed, or else that since the cut before. */
export function TextBeforeCut({ source, cut }: CutProps) {
  const { data, error } = useQuery(useApi().states.branch.queryOptions(source));
  const end = data?.cuts.find(({ id }) => id === cut.id)?.index;
  if (!data || end === undefined) return <span className="text-muted">{error?.message ?? "…"}</span>;
  if (data.reasoning === null) return <span className="text-muted">No text was kept.</span>;
  const from = data.cuts.findLast(({ series, f, index }) =>
    cut.move ? series === cut.series && f === cut.move.since : index < end,
  );
  const text = data.reasoning
    .slice(from?.index ?? 0, end)
    .replace(/\s+/g, " ")
    .trim();
  if (!text)
    return <span className="text-muted">{end ? "No words since the cut before." : "Before any reasoning."}</span>;
  return (
    <q>
      <Plain text={text} />
    </q>
  );
}

type Props = CutProps & { lane: Lane; x: number; readerHref: string; onClose: () => void };

/** A node's continuations, in the gap that the layout leaves under its lane. */
export function OpenNode({ source, lane, cut, x, readerHref, onClose }: Props) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    box.current?.scrollIntoView({ block: "nearest" });
  }, [source.branch]);
  return (
    <div
      ref={box}
      data-screen-only
      className="absolute inset-x-0 flex scroll-mb-24 flex-col rounded-lg border border-line-strong bg-surface shadow-sm"
      style={{ top: lane.top + lane.height + 6, height: OPEN_HEIGHT - 14 }}
    >
      <span
        className="absolute -top-[6px] size-2.5 rotate-45 border-t border-l border-line-strong bg-surface"
        style={{ left: x - 6 }}
      />
      <div className="flex items-start gap-2 border-b py-2 pr-2 pl-4">
        <p className="line-clamp-3 min-w-0 flex-1 self-center wrap-anywhere">
          <TextBeforeCut source={source} cut={cut} />
        </p>
        <Link href={readerHref} className={buttonClass("primary")}>
          Read here <ArrowRight />
        </Link>
        <IconButton label="Close the continuations" icon={X} onClick={onClose} />
      </div>
      <Scroller label={`Samples of branch ${visible(source.branch)}`} className="px-4 py-2">
        <CutPanel key={`${source.branch} ${cut.id}`} source={source} branch={lane.branch} cut={cut} />
      </Scroller>
    </div>
  );
}
