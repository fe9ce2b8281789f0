import { type MouseEvent, type ReactNode, useEffect, useMemo, useRef } from "react";
import { moveText } from "@/components/state/cut-text";
import { jumpWords } from "@/components/states/jump-words";
import { RichText, type Section } from "@/components/text/rich-text";
import { useRevealedMatch } from "@/components/transcript/current-match";
import type { Reading } from "@/components/transcript/part-view";
import { wash } from "@/components/ui/colours";
import { count, fixed2, range, signed } from "@/components/ui/format";
import { keepInView, scrollWithin } from "@/components/ui/scroll-within";
import type { BranchText } from "@/server/analysis/states/describe-branch";
import type { BranchDetail } from "@/server/analysis/states/describe-state";
import type { CutDetail } from "@/server/analysis/states/q-curve";
import type { Series } from "@/server/core/study/cuts";
import { cutId, isPlanned } from "@/server/core/study/cuts";

type Props = Reading & { branch: BranchDetail; text: BranchText; series: Series; f: number; onF: (f: number) => void };

/** A change of q this large gets the deepest shade. */
export const FULL_SHADE = 0.5;

/** The reasoning up to the cut, each stretch shaded by how it moved q; the rest dimmed. Clicking text moves the cut there. */
export function ShadedReasoning({ branch, text, series, f, onF, raw, find }: Props) {
  const container = useRef<HTMLDivElement>(null);
  const reasoning = text.reasoning ?? "";
  const { stops, stretches } = useMemo(() => divide(branch, text, series, raw), [branch, text, series, raw]);
  const currentF = stops.findLast((stop) => stop.f <= f)?.f;
  const current = stops.find((stop) => stop.f === currentF);
  const isDivided = branch.cuts.length > 0 || stops.some((stop) => stop.f < 1);
  const cutIndex = isDivided ? (current?.index ?? 0) : reasoning.length;

  useEffect(() => scrollWithin(container.current?.querySelector("[data-cut-marker]"), 0.6), [cutIndex, branch.id, raw]);
  useEffect(() => scrollWithin(container.current?.querySelector("[data-found]")), [find, branch.id]);
  useEffect(() => keepInView(container.current, "[data-cut-marker]"), []);
  const revealed = useRevealedMatch({ branch: branch.id, part: "reasoning" });

  const sections = stretches.map(({ end, moveEnd, dimmed, kept, shaded, withMarker }) => {
    if (end > cutIndex) return dimmed;
    if (isDivided && end === cutIndex) return withMarker(moveEnd <= cutIndex, <CutMarker cut={current?.cut} />);
    return moveEnd <= cutIndex ? shaded : kept;
  });
  const moveCutTo = ({ target }: MouseEvent) => {
    const stop = target instanceof Element ? target.closest("[data-stop]")?.getAttribute("data-stop") : null;
    if (stop && isDivided && getSelection()?.isCollapsed) onF(Number(stop));
  };

  return (
    // biome-ignore lint/a11y: a shortcut for the pointer; the f control does the same by keyboard.
    <div ref={container} onClick={moveCutTo}>
      <p className="sr-only">Reasoning</p>
      {isDivided && current && cutIndex === 0 && <CutMarker cut={current.cut} />}
      <div ref={revealed}>
        <RichText
          text={reasoning}
          raw={raw}
          find={find}
          sections={sections}
          exactAt={cutIndex}
          at={{ branch: branch.id, turn: 1, part: "reasoning" }}
        />
      </div>
    </div>
  );
}

type Stop = { f: number; index: number; cut?: CutDetail };

/**
 * The stops in order of f, and the stretches of text between them. Each look of a stretch is made once, so that moving
 * the cut renders only the stretches whose look changes.
 */
function divide(branch: BranchDetail, text: BranchText, series: Series, raw?: boolean) {
  const reasoning = text.reasoning ?? "";
  const cutIndex = new Map(text.cuts.map(({ id, index }) => [id, index]));
  const scoreIndex = new Map(text.scores.filter((score) => score.series === series).map(({ f, index }) => [f, index]));
  // A branch that was scored but not cut is divided where its monitors read it.
  const stops: Stop[] = branch.cuts.length
    ? branch.cuts.map((cut) => ({ f: cut.f, index: cutIndex.get(cut.id) ?? 0, cut }))
    : branch.scoredAt.toSorted((a, b) => a - b).map((f) => ({ f, index: scoreIndex.get(f) ?? 0 }));
  // A marker belongs to the sentence before it, not to the next paragraph. The raw view shows the exact place.
  if (!raw) for (const stop of stops) stop.index = reasoning.slice(0, stop.index).trimEnd().length;

  // A planned f counts tokens and an exploratory one characters, so their order in the text may differ.
  const inText = stops.toSorted((a, b) => a.index - b.index);
  const plannedStops = inText.filter(({ cut }) => cut && isPlanned(cut.series));
  const indexAt = new Map(stops.map(({ cut, index }) => [cut?.id, index]));
  const confirmedSpans = branch.confirmed.flatMap((jump) => {
    const [start, end] = [jump.confirmed?.from, jump.confirmed?.to].map((place) => place && indexAt.get(cutId(place)));
    return start === undefined || end === undefined ? [] : { jump, start, end };
  });
  let start = 0;
  let next = 0;
  const stretches = [...inText, { f: 1, index: reasoning.length }].flatMap(({ f, index: end }) => {
    if (end <= start) return [];
    // A move belongs to all the text since the planned cut before it, however exploratory cuts divide that.
    while ((plannedStops[next]?.index ?? end) < end) next += 1;
    const planned = plannedStops[next];
    const cut = planned?.cut;
    // A search's fresh samples say more about its sentence than the wider planned move around it.
    const confirmed = confirmedSpans.find((span) => span.start <= start && end <= span.end);
    const move = confirmed?.jump ?? cut?.move;
    const moveEnd = confirmed?.end ?? planned?.index ?? Infinity;
    const title = confirmed
      ? `${jumpWords(confirmed.jump.from, confirmed.jump.to)} on fresh samples: ${signed(fixed2)(confirmed.jump.value)} (${range(confirmed.jump)})`
      : cut?.move
        ? `q moved ${moveText(cut)}`
        : undefined;
    const style = move ? { background: wash(move.value / FULL_SHADE) } : undefined;
    const from = start;
    start = end;
    const look = (isKept: boolean, isShaded: boolean, after?: ReactNode): Section => ({
      start: from,
      end,
      wrap: (content) => (
        <>
          <span
            title={title}
            data-stop={f}
            data-kept={isKept}
            className={isKept ? undefined : "text-muted"}
            style={isShaded ? style : undefined}
          >
            {content}
          </span>
          {after}
        </>
      ),
    });
    const tag = move?.isClear && end === moveEnd && (
      <MoveTag value={move.value} isConfirmed={confirmed !== undefined} />
    );
    return {
      end,
      moveEnd,
      dimmed: look(false, false),
      kept: look(true, false),
      shaded: look(true, true, tag),
      withMarker: (isShaded: boolean, marker: ReactNode) =>
        look(
          true,
          isShaded,
          <>
            {confirmed && tag}
            {marker}
          </>,
        ),
    };
  });
  return { stops, stretches };
}

function MoveTag({ value, isConfirmed }: { value: number; isConfirmed: boolean }) {
  return (
    <span
      className={`mx-1 font-sans text-[11px] font-semibold whitespace-nowrap select-none ${value > 0 ? "text-positive" : "text-negative"}`}
    >{`${value > 0 ? "▲" : "▼"} ${signed(fixed2)(value)}${isConfirmed ? " confirmed" : ""}`}</span>
  );
}

function CutMarker({ cut }: { cut?: CutDetail }) {
  return (
    <span
      data-cut-marker
      className="mx-1 inline-block rounded bg-ink px-1.5 font-sans text-[11px] leading-[18px] font-semibold whitespace-nowrap text-surface tabular-nums select-none"
    >
      cut{cut?.q != null && ` · q ${fixed2(cut.q)}`}
      {cut?.move && ` (${signed(fixed2)(cut.move.value)})`}
      {cut?.q != null && ` · n ${count(cut.n)}`}
    </span>
  );
}
