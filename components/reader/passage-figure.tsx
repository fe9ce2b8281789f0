import { ImageDown } from "lucide-react";
import { useState } from "react";
import { sizeText } from "@/components/charts/caption";
import { FigureExport } from "@/components/charts/figure-export";
import { useScope } from "@/components/study/use-scope";
import { Plain } from "@/components/text/plain";
import { IconButton } from "@/components/ui/button";
import { wash } from "@/components/ui/colours";
import { Select } from "@/components/ui/controls";
import { fixed2, fraction, range, signed } from "@/components/ui/format";
import { verdictWord } from "@/components/ui/outcome-mark";
import { Popover } from "@/components/ui/popover";
import type { BranchText } from "@/server/analysis/states/describe-branch";
import type { BranchDetail } from "@/server/analysis/states/describe-state";
import { isPlanned } from "@/server/core/study/cuts";
import { visible } from "@/server/core/study/visible";
import { FULL_SHADE } from "./shaded-reasoning";

type Props = { state: string; branch: BranchDetail; text: BranchText; f: number };

const REACH = ["0", "1", "2", "3", "5", "10", "20"];

/** Exports the text around the cut in view, shaded as in the Reader. Maths and Markdown are printed as written. */
export function PassageFigure(props: Props) {
  if (!props.text.reasoning || !props.branch.cuts.some(({ move }) => move)) return null;
  return (
    <Popover label="Passage as a figure" trigger={<IconButton label="Passage as a figure" icon={ImageDown} />}>
      <Chooser {...props} />
    </Popover>
  );
}

function Chooser({ state, branch, text, f }: Props) {
  const { outcome } = useScope();
  const [before, setBefore] = useState("2");
  const [after, setAfter] = useState("1");
  const reasoning = text.reasoning ?? "";
  const indexOf = new Map(text.cuts.flatMap((cut) => (isPlanned(cut.series) ? [[cut.id, cut.index]] : [])));
  const cuts = branch.cuts.filter(({ id, q }) => q !== null && indexOf.has(id));
  const spans = cuts.flatMap(({ id, move, ...to }, index) => {
    const from = cuts[index - 1];
    return from && move ? { id, from, to, move, start: indexOf.get(from.id) ?? 0, end: indexOf.get(id) ?? 0 } : [];
  });
  const here = Math.max(
    0,
    spans.findLastIndex(({ to }) => to.f <= f),
  );
  const shown = spans.slice(Math.max(0, here - Number(before)), here + Number(after) + 1);
  const [first, last] = [shown[0], shown.at(-1)];
  if (!first || !last) return null;

  const passage = (
    <div className="space-y-2">
      <div className="leading-[1.6] whitespace-pre-wrap wrap-anywhere">
        {first.start > 0 && "… "}
        {shown.map(({ id, move, start, end }) => {
          const [words, rest] = splitEnd(reasoning.slice(start, end));
          return (
            <span key={id}>
              <span style={{ background: wash(move.value / FULL_SHADE) }}>
                <Plain text={id === first.id ? words.trimStart() : words} />
              </span>
              {(move.isClear || id === spans[here]?.id) && (
                <span className="font-semibold">{` [${signed(fixed2)(move.value)} (${range(move)})${move.isClear ? "" : ", may be noise"}]`}</span>
              )}
              {id !== last.id && rest}
            </span>
          );
        })}
        {reasoning.slice(last.end).trim() && " …"}
      </div>
      <p className="flex flex-wrap items-center gap-x-1 text-xs text-muted">
        Change in the chance of “{visible(outcome.name)}”:
        <span className="flex whitespace-nowrap">
          {[-1, -0.5, 0, 0.5, 1].map((strength) => (
            <span key={strength} className="px-1.5 text-ink" style={{ background: wash(strength) }}>
              {signed(fixed2)(strength * FULL_SHADE)}
            </span>
          ))}
        </span>
      </p>
    </div>
  );
  const samples = sizeText([first.from.n, ...shown.map(({ to }) => to.n)], "sample");

  return (
    <div className="w-88 max-w-full space-y-2">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <Select label="Spans before" value={before} choices={REACH} onChange={setBefore} />
        <Select label="Spans after" value={after} choices={REACH} onChange={setAfter} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling box needs focus to take the arrow keys. */}
      <div tabIndex={0} className="max-h-64 overflow-y-auto rounded-md border px-2 py-1.5 text-xs">
        {passage}
      </div>
      <FigureExport
        title={`Passage of branch ${branch.id}`}
        description={`State ${state}, from f = ${fraction(first.from.f)} to ${fraction(last.to.f)}; the branch ended ${outcome.name}: ${verdictWord(branch.value)}. Each span is shaded by how it changed the outcome's chance, most deeply from ${FULL_SHADE} on. Brackets give the change across the span before them, with Newcombe's 95% interval, which is not corrected for the number of cuts.`}
        n={`${branch.approximate ? "about " : ""}${samples} a cut`}
        intervalUnit={null}
      >
        {passage}
      </FigureExport>
    </div>
  );
}

/** A bracket follows the last word, not the line breaks after it. */
function splitEnd(text: string): [string, string] {
  const words = text.trimEnd();
  return [words, text.slice(words.length)];
}
