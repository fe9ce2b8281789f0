import clsx from "clsx";
import { Settings2 } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { capture, type Drawing } from "@/components/figure/capture";
import { FigureWidth } from "@/components/figure/figure-context";
import { FONT_FAMILY, loadFont } from "@/components/figure/font";
import { svgFile } from "@/components/figure/svg-file";
import { Button, IconButton } from "@/components/ui/button";
import { Checkbox, Segmented } from "@/components/ui/controls";
import { download } from "@/components/ui/download";
import { listed } from "@/components/ui/format";
import { WhetherCurrent } from "@/components/ui/loaded";
import { Caution } from "@/components/ui/notices";
import { Popover } from "@/components/ui/popover";
import { useStoredText } from "@/components/ui/use-stored-text";
import type { Estimate } from "@/server/analysis/estimate";
import { visible } from "@/server/core/study/visible";
import { type Basis, captionLine, useProvenance } from "./caption";
import { DrawnEstimates, describeEstimates } from "./drawn-estimates";

const PIXELS_AN_INCH = 96;
const INCHES = { one: 3.25, two: 6.75 };
const PAGE_INCHES = 9;

export type FigureProps = Basis & {
  title: string;
  /** What the figure shows, for a reader who has only the paper. */
  description?: string;
};

/**
 * Exports any HTML and SVG as a figure. `frame` wraps the content. For an export it is laid out again, unseen, at the
 * column's width and over its caption, and `capture` reads it off the page. Content can adapt with `useFigureWidth`,
 * the `figure:` variant of a class, or `data-screen-only`. CSS borders and underlines are not exported.
 */
export function useFigureExport({ title, description, ...basis }: FigureProps) {
  const { facts } = useProvenance(basis);
  const options = useFigureOptions();
  const container = useRef<HTMLDivElement>(null);
  const [drawn] = useState(() => new Map<string, Estimate[]>());
  /** Set during an export. The page keeps the content's height, so that nothing under it moves. */
  const [layout, setLayout] = useState<{ width: number; heldHeight: number }>();
  const [notices, setNotices] = useState<string[]>([]);

  function captionText() {
    const estimates = describeEstimates([...drawn.values()].flat());
    const warnings = [...facts.warnings, ...estimates.warnings];
    const line = captionLine({ ...facts, warnings, n: facts.n ?? estimates.n });
    const notes = estimates.notes.filter((note) => !warnings.includes(note));
    const full = visible([`${title}.`, description, `${line}.`, ...notes].filter(Boolean).join(" "));
    return { full, printed: options.hasCaption ? full : visible(warnings.join(" · ")) };
  }

  async function save(format: "SVG" | "PDF") {
    const element = container.current;
    if (!element || layout) return;
    const [width, address] = [INCHES[options.columns] * PIXELS_AN_INCH, location.href];
    try {
      await loadFont();
      flushSync(() => setLayout({ width, heldHeight: element.offsetHeight }));
      await settled(element);
      if (!element.isConnected || location.href !== address) throw new Error("The view changed meanwhile. Try again.");
      // The charts have now said what they draw, which the caption needs.
      flushSync(() => setLayout((held) => held && { ...held }));
      const [drawing, about] = [capture(element), { title, caption: captionText().full }];
      setLayout(undefined);
      const found = sizeNotices(drawing, width);
      const name = `${facts.study} ${title}`;
      if (format === "SVG") download(name, "svg", "image/svg+xml", svgFile(drawing, about));
      // The test keeps the PDF writer out of the server's bundle.
      else if (typeof window !== "undefined") {
        const { bytes, pictured } = await (await import("@/components/figure/pdf-file")).pdfFile(drawing, about);
        download(name, "pdf", "application/pdf", bytes);
        if (pictured.length) found.push(picturedNotice(pictured));
      }
      setNotices(found);
    } catch (error) {
      setLayout(undefined);
      setNotices([`The ${format} was not made. ${error instanceof Error ? error.message : String(error)}`]);
    }
  }

  const buttons = (disabled: boolean) => (
    <>
      <FigureOptions title={title} />
      {(["SVG", "PDF"] as const).map((format) => (
        <Button
          key={format}
          tone="quiet"
          disabled={disabled}
          aria-label={`Export ${title} as ${format}`}
          onClick={() => save(format)}
        >
          {format}
        </Button>
      ))}
    </>
  );

  const frame = (content: ReactNode) => (
    <>
      <div className={clsx(layout && "overflow-clip opacity-0")} style={{ height: layout?.heldHeight }}>
        <div
          ref={container}
          data-figure={layout && options.columns}
          style={layout && { width: layout.width, fontFamily: FONT_FAMILY }}
        >
          <FigureWidth value={layout?.width ?? null}>
            <DrawnEstimates value={drawn}>{content}</DrawnEstimates>
          </FigureWidth>
          {layout && (
            <p className="pt-2 text-[11px] leading-[14px] wrap-anywhere empty:hidden">{captionText().printed}</p>
          )}
        </div>
      </div>
      {notices.length > 0 && (
        <div role="status" className="mt-3">
          <Caution>{notices.join(" ")}</Caution>
        </div>
      )}
    </>
  );
  return { buttons, frame };
}

/** Buttons that export `children`, which the page itself does not show: a heat map or a passage, drawn for paper. */
export function FigureExport({ children, ...props }: FigureProps & { children: ReactNode }) {
  const { buttons, frame } = useFigureExport(props);
  return (
    <div className="max-w-96">
      <div className="flex justify-end">
        <WhetherCurrent>{(isCurrent) => buttons(!isCurrent)}</WhetherCurrent>
      </div>
      <div className="[&>:first-child]:w-0">
        {frame(<FigureWidth.Consumer>{(width) => width && children}</FigureWidth.Consumer>)}
      </div>
    </div>
  );
}

function useFigureOptions() {
  const [columns, setColumns] = useStoredText("forkpoint-figure-columns");
  const [caption, setCaption] = useStoredText("forkpoint-figure-caption");
  return {
    columns: columns === "two" ? "two" : "one",
    setColumns,
    hasCaption: caption !== "off",
    setHasCaption: (has: boolean) => setCaption(has ? "" : "off"),
  } as const;
}

function FigureOptions({ title }: { title: string }) {
  const { columns, setColumns, hasCaption, setHasCaption } = useFigureOptions();
  return (
    <Popover
      label="Figure options"
      trigger={
        <IconButton icon={Settings2} label="Size of the export" title={`Size and caption of ${title} on paper`} />
      }
    >
      <div className="grid justify-items-start gap-1.5">
        <Segmented
          label="Width"
          value={columns}
          choices={[
            { value: "one", label: `One column, ${INCHES.one} in` },
            { value: "two", label: `Two columns, ${INCHES.two} in` },
          ]}
          onChange={setColumns}
        />
        <Checkbox label="Print the caption under the figure" checked={hasCaption} onChange={setHasCaption} />
        <p className="text-xs text-muted">For every SVG and PDF. Warnings are always printed.</p>
      </div>
    </Popover>
  );
}

const [QUIET_FRAMES, MOST_FRAMES] = [4, 120];

/** Waits until the charts in `element` have stopped redrawing for their new width. */
async function settled(element: HTMLElement): Promise<void> {
  let quiet = 0;
  const observer = new MutationObserver(() => {
    quiet = 0;
  });
  observer.observe(element, { subtree: true, childList: true, attributes: true });
  for (let frame = 0; quiet++ < QUIET_FRAMES && frame < MOST_FRAMES; frame++) await new Promise(requestAnimationFrame);
  observer.disconnect();
}

function sizeNotices({ width, height }: Drawing, wanted: number): string[] {
  const inches = (pixels: number) => `${Number((pixels / PIXELS_AN_INCH).toFixed(2))} in`;
  return [
    width > wanted &&
      `The figure does not fit in ${inches(wanted)}, so it is ${inches(width)} wide. Shrinking it may take its text under 8 pt.`,
    height > PAGE_INCHES * PIXELS_AN_INCH && `The figure is ${inches(height)} tall, which is more than a page holds.`,
  ].filter((notice) => notice !== false);
}

function picturedNotice(lines: string[]): string {
  const named = [...lines.slice(0, 3).map((line) => `“${line}”`), ...(lines.length > 3 ? ["others"] : [])];
  return `The PDF's font cannot set ${listed(named)}. Such lines are pictures in the PDF, as this browser draws them. The SVG keeps them as text.`;
}
