import clsx from "clsx";
import { pairs } from "d3-array";
import { useEffect, useRef } from "react";
import { RichText, type Section } from "@/components/text/rich-text";
import type { Reading } from "@/components/transcript/part-view";
import { scrollWithin } from "@/components/ui/scroll-within";

type Props = Reading & { reasoning: string; cuts: { index: number }[]; kept: number; onPick: (kept: number) => void };

/** The reasoning with its first `kept` sentences kept. Clicking a sentence keeps the text up to its end. */
export function SentencePicker({ reasoning, cuts, kept, onPick, ...reading }: Props) {
  const container = useRef<HTMLDivElement>(null);
  const clicked = useRef<number>(undefined);
  useEffect(() => {
    if (kept !== clicked.current) scrollWithin(container.current?.querySelector("[data-pick-marker]"), 0.6);
  }, [kept]);

  const marker = (
    <span
      data-pick-marker
      className="mx-1 inline-block rounded bg-focus px-1.5 font-sans text-[11px] leading-[18px] font-semibold whitespace-nowrap text-surface select-none"
    >
      sample from here
    </span>
  );
  const sections = pairs(cuts).map(
    ([from, to], index): Section => ({
      start: from.index,
      end: to.index,
      wrap: (content) => (
        <>
          {/* biome-ignore lint/a11y: a shortcut for the pointer; the sentence slider does the same by keyboard. */}
          <span
            className={clsx("cursor-pointer rounded-sm hover:bg-focus/15", index >= kept && "text-muted")}
            onClick={() => {
              clicked.current = index + 1;
              onPick(index + 1);
            }}
          >
            {content}
          </span>
          {index + 1 === kept && marker}
        </>
      ),
    }),
  );
  return (
    <div ref={container}>
      <p className="eyebrow mb-1.5">Reasoning: click the last sentence to keep</p>
      {kept === 0 && marker}
      <RichText text={reasoning} sections={sections} exactAt={cuts[kept]?.index} {...reading} />
    </div>
  );
}
