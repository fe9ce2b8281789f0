import { pairs } from "d3-array";
import { useJumpSentence } from "@/components/states/jump-text";
import { jumpParams, jumpWords } from "@/components/states/jump-words";
import { useScope } from "@/components/study/use-scope";
import { plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import type { CutDetail, Jump } from "@/server/analysis/states/q-curve";
import { stepName } from "@/server/core/study/searches";
import { visible } from "@/server/core/study/visible";
import { moveWords } from "./cut-text";
import { clip, LABEL, type Lane, LETTER, LINE_HEIGHT, NODE_RADIUS, placeOnLane, xOf } from "./tree-layout";

type Props = {
  state: string;
  lane: Lane;
  width: number;
  /** The Reader at this branch. */
  hrefAt: (branch: string, cut?: CutDetail) => string;
  /** The text of the written jumps, once it has loaded. */
  sentences?: { cut: string; text: string | null }[];
};

/** Under a lane, its confirmed jumps by letter and then its clear ones by number. The same signs stand over the lane. */
export function JumpLines({ state, lane, width, hrefAt, sentences }: Props) {
  const { branch, kind, written, unwritten, y, wordsY } = lane;
  const clear = kind === "band" ? branch.cuts.filter(({ move }) => move?.isClear) : [];
  const lineY = (line: number) => wordsY + line * LINE_HEIGHT + 4;
  const letter = (index: number) => String.fromCharCode(65 + (index % 26));
  const first = branch.confirmed.length;
  const signs = [
    ...branch.confirmed.flatMap((jump, index) => {
      const to = placeOnLane(jump);
      return to ? { sign: letter(index), from: jump.from.f, to: to.f } : [];
    }),
    ...written.map(({ f, move }, index) => ({ sign: String(index + 1), from: move.since, to: f })),
  ]
    .map(({ sign, from, to }) => {
      const isBetweenNodes = kind === "nodes" && xOf(to, width) - xOf(from, width) > 3 * NODE_RADIUS;
      return {
        sign,
        x: xOf(kind === "band" ? to : (from + to) / 2, width),
        lift: isBetweenNodes ? 4 : kind === "band" ? 13 : 10,
      };
    })
    .sort((a, b) => a.x - b.x);
  // Neighbouring jumps may share a pixel, and their signs must not.
  for (const [before, next] of pairs(signs)) next.x = Math.max(next.x, before.x + 9);

  return (
    <>
      {clear.length > 0 && (
        <path d={clear.map(({ f }) => `M${xOf(f, width)} ${y - 11}v5`).join("")} className="stroke-ink" />
      )}
      {signs.map(({ sign, x, lift }) => (
        <text key={sign} x={x} y={y - lift} textAnchor="middle" className="fill-ink text-[11px] font-semibold">
          {sign}
        </text>
      ))}
      {branch.confirmed.map((jump, index) => (
        <ConfirmedLine key={letter(index)} {...{ state, jump, width }} sign={letter(index)} y={lineY(index)} />
      ))}
      {written.map((cut, index) => (
        <JumpLine
          key={cut.id}
          sign={String(index + 1)}
          width={width}
          y={lineY(first + index)}
          href={hrefAt(branch.id, cut)}
          value={cut.move.value}
          words={moveWords(branch.cuts, cut) ?? ""}
          text={sentences?.find((each) => each.cut === cut.id)?.text}
        />
      ))}
      {unwritten > 0 && (
        <text x={xOf(0, width) + 14} y={lineY(first + written.length)} className={LABEL}>
          and {plural(unwritten, "less sure jump")}
          {kind === "band" && ", at the other ticks"}
        </text>
      )}
    </>
  );
}

type LinePlace = { sign: string; width: number; y: number };

function ConfirmedLine({ state, jump, ...place }: LinePlace & { state: string; jump: Jump }) {
  const { href } = useScope();
  const { data } = useJumpSentence(state, jump);
  const where = jump.confirmed && !placeOnLane(jump) ? ` at ${stepName(jump.confirmed)}` : "";
  return (
    <JumpLine
      {...place}
      href={href("reader", { state, ...jumpParams(jump) })}
      value={jump.value}
      words={`${jumpWords(jump.from, jump.to)}, confirmed${where}`}
      text={data?.text}
    />
  );
}

function JumpLine({
  sign,
  width,
  y,
  href,
  value,
  words,
  text,
}: LinePlace & { href: string; value: number; words: string; text?: string | null }) {
  const left = xOf(0, width);
  const room = (width - left - 40) / LETTER - words.length - 3;
  return (
    <Link href={href} data-jump>
      <text x={left} y={y} className="fill-ink text-xs hover:underline">
        <tspan className="font-semibold">{sign}</tspan>
        <tspan x={left + 14} className={value > 0 ? "fill-positive" : "fill-negative"}>
          {words}
        </tspan>
        {text && room > 8 && <tspan dx={8}>{`“${clip(visible(text), room)}”`}</tspan>}
      </text>
    </Link>
  );
}
