import { markableTexts, textKey } from "@/components/text/markable";
import type { Span } from "@/server/core/study/locate";
import type { Selected } from "@/server/core/study/own-mark";

// Between the browser's selection and indexes into a branch's text. `RichText` gives each piece that it draws the
// attributes `data-from` and `data-to`, and whatever is drawn otherwise than it is written `data-length`.

export type Picked = { branch: string; selected: Selected };

const bounds = (piece: HTMLElement): Span => ({ start: Number(piece.dataset.from), end: Number(piece.dataset.to) });
const piecesIn = (root: Element) => [...root.querySelectorAll<HTMLElement>("[data-from]")];
const lengthOf = (node: Node) => (node instanceof HTMLElement ? Number(node.dataset.length) : (node as Text).length);

/** The part of a piece's source that the range covers. A formula or an invisible character is taken whole. */
function covered(piece: HTMLElement, range: Range): Span {
  const whole = bounds(piece);
  const nodes = piece.dataset.length ? [piece] : [...piece.childNodes];
  const span = { start: whole.end, end: whole.start };
  let index = whole.start;
  for (const node of nodes) {
    const length = lengthOf(node);
    if (range.intersectsNode(node)) {
      const isText = node instanceof Text;
      const start = isText && node === range.startContainer ? range.startOffset : 0;
      const end = isText && node === range.endContainer ? range.endOffset : length;
      span.start = Math.min(span.start, index + start);
      span.end = Math.max(span.end, index + end);
    }
    index += length;
  }
  return span;
}

/** The selection within the first markable text that it touches, without the spaces at its ends. */
function selectedSpan(): (Span & { root: Element; range: Range }) | undefined {
  const selection = getSelection();
  if (!selection?.rangeCount || selection.isCollapsed) return undefined;
  const range = selection.getRangeAt(0);
  for (const root of document.querySelectorAll("[data-markable]")) {
    if (!range.intersectsNode(root)) continue;
    const spans = piecesIn(root)
      .filter((piece) => range.intersectsNode(piece))
      .map((piece) => covered(piece, range))
      .filter(({ start, end }) => start < end);
    const span = trimmed(markableTexts.get(root)?.text ?? "", {
      start: spans[0]?.start ?? 0,
      end: spans.at(-1)?.end ?? 0,
    });
    if (span.start < span.end) return { ...span, root, range };
  }
  return undefined;
}

function trimmed(text: string, { start, end }: Span): Span {
  const slice = text.slice(start, end);
  return { start: end - slice.trimStart().length, end: start + slice.trimEnd().length };
}

/** What is selected, if it can be marked, and where on the screen it ends. */
export function readSelection(): (Picked & { box: DOMRect }) | undefined {
  const span = selectedSpan();
  const source = span && markableTexts.get(span.root);
  if (!span || !source) return undefined;
  const { branch, turn, part, offset = 0 } = source.at;
  const quote = source.text.slice(span.start, span.end);
  const box = [...span.range.getClientRects()].findLast(({ width }) => width > 0) ?? span.range.getBoundingClientRect();
  return { branch, selected: { turn, part, from: offset + span.start, to: offset + span.end, quote }, box };
}

/** The drawn pieces of a mark, if its text is on the page. */
export function piecesOf({ branch, selected }: Picked): HTMLElement[] {
  const key = textKey({ branch, ...selected });
  return [...document.querySelectorAll("[data-markable]")].flatMap((root) => {
    const at = markableTexts.get(root)?.at;
    if (!at || textKey(at) !== key) return [];
    return overlapping(root, { start: selected.from - (at.offset ?? 0), end: selected.to - (at.offset ?? 0) });
  });
}

const overlapping = (root: Element, { start, end }: Span) =>
  piecesIn(root).filter((piece) => bounds(piece).start < end && start < bounds(piece).end);

/** The place in a piece that stands for an index, or the nearest that there is. */
function pointAt(piece: HTMLElement, index: number): [Node, number] {
  const { start, end } = bounds(piece);
  if (index <= start) return [piece, 0];
  let left = index - start;
  for (const node of piece.dataset.length || index >= end ? [] : piece.childNodes) {
    if (node instanceof Text && left <= node.length) return [node, Math.max(0, left)];
    left -= lengthOf(node);
  }
  return [piece, piece.childNodes.length];
}

function select(root: Element, span: Span): void {
  const pieces = overlapping(root, span);
  const [first, last] = [pieces[0], pieces.at(-1)];
  if (!first || !last) return;
  const selection = getSelection();
  selection?.setBaseAndExtent(...pointAt(first, span.start), ...pointAt(last, span.end));
  const [box, frame] = [selection?.getRangeAt(0).getBoundingClientRect(), frameOf(root)];
  if (box && (box.top < frame.top || box.bottom > frame.bottom))
    (root.closest(".overflow-auto") ?? window).scrollBy(0, box.bottom - (frame.top + frame.bottom) / 2);
}

function frameOf(root: Element): { top: number; bottom: number } {
  const box = root.closest(".overflow-auto")?.getBoundingClientRect();
  return { top: Math.max(0, box?.top ?? 0), bottom: Math.min(innerHeight, box?.bottom ?? innerHeight) };
}

const segmenter = new Intl.Segmenter("en", { granularity: "sentence" });

/** Those that are drawn and have words, unlike the number of a list's item. */
function drawnSentences(root: Element): Span[] {
  const text = markableTexts.get(root)?.text ?? "";
  const drawn = piecesIn(root).map(bounds);
  return [...segmenter.segment(text)]
    .filter(({ segment }) => /\p{L}/u.test(segment))
    .map(({ index, segment }) => trimmed(text, { start: index, end: index + segment.length }))
    .filter(({ start, end }) => drawn.some((piece) => piece.start < end && start < piece.end));
}

/** Selects the first sentence in sight, in the box that has the focus or else in the first. */
function selectFirst(): void {
  const focused = document.activeElement?.querySelector("[data-markable]") ? document.activeElement : document;
  for (const root of focused.querySelectorAll("[data-markable]")) {
    const { top } = frameOf(root);
    const piece = piecesIn(root).find((each) => each.getBoundingClientRect().bottom > top);
    if (!piece) continue;
    const range = document.createRange();
    const inSight = drawnSentences(root).find(({ start, end }) => {
      if (end <= bounds(piece).start) return false;
      const [own = piece] = overlapping(root, { start, end });
      range.setStart(...pointAt(own, start));
      range.setEnd(...pointAt(own, end));
      return range.getBoundingClientRect().top >= top;
    });
    if (!inSight) continue;
    select(root, inSight);
    return;
  }
}

/** Browsers give a keyboard no way to select in a page. This moves the selection by a sentence, or extends it by one. */
export function stepSelection(step: "next" | "previous" | "extend"): void {
  const current = selectedSpan();
  if (!current) {
    selectFirst();
    return;
  }
  const { root } = current;
  const isBack = step === "previous";
  const sentences = drawnSentences(root);
  // A formula is selected whole, and may reach into the next sentence.
  const sentence = isBack
    ? sentences.findLast(({ end }) => end <= current.start)
    : sentences.find(({ start }) => start >= current.end);
  if (sentence) select(root, step === "extend" ? { start: current.start, end: sentence.end } : sentence);
  else if (step !== "extend") {
    const roots = [...document.querySelectorAll("[data-markable]")];
    const neighbour = roots[roots.indexOf(root) + (isBack ? -1 : 1)];
    const first = neighbour && drawnSentences(neighbour).at(isBack ? -1 : 0);
    if (neighbour && first) select(neighbour, first);
  }
}
