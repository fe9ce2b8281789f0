import { intervalText, valueText } from "@/components/ui/estimate";
import { count, type Format, fixed2 } from "@/components/ui/format";
import { type Estimate, THIN } from "@/server/analysis/estimate";
import type { Rate } from "@/server/analysis/rates/count-rate";
import type { Cell } from "@/server/core/study/spreadsheet-cell";

/** A cell that people read as text, and that CSV spreads over columns of plain numbers. */
export type Figure = {
  /** The value as the page writes it. */
  text: string;
  /** What it rests on, such as "213/629". */
  basis?: string;
  interval?: string;
  /** How the interval is made, for the caption of a panel that does not say. */
  intervalKind?: string;
  /** A few words that stay in the cell, such as "3 unknown". */
  caution?: string;
  /** Sentences for the caption, to which the cell gets a mark. */
  notes?: string[];
  /** The CSV's columns. `value` goes under the column's heading, and `low` under "HEADING: low". */
  fields: { value: Cell; n?: number } & Record<string, Cell>;
};

export type TableCell = Cell | Figure;

export type Table = { head: string[]; rows: TableCell[][] };

export const isFigure = (cell: TableCell): cell is Figure => typeof cell === "object" && cell !== null;

/** A number that is rounded for people, and whole in the CSV. */
export const numberFigure = (value: number | null, format: Format): Figure => ({
  text: value === null ? "undefined" : format(value),
  fields: { value },
});

type Style = {
  format?: Format;
  intervalFormat?: Format;
  /** 100 where the heading says "points", so that the CSV agrees with it. */
  scale?: number;
};

export function estimateFigure(
  { value, low, high, n, reason, note, thin, bound }: Pick<Estimate, "value"> & Partial<Estimate>,
  { format = fixed2, intervalFormat = format, scale = 1 }: Style = {},
): Figure {
  const notes = [reason, note, thin && THIN].filter((text) => typeof text === "string");
  const scaled = (number?: number | null) => (number == null ? number : number * scale);
  return {
    text: valueText({ value, bound }, format),
    basis: value === null || n === undefined ? undefined : `n ${count(n)}`,
    interval: low == null || high == null ? undefined : intervalText({ low, high, bound }, intervalFormat),
    notes,
    fields: { value: scaled(value), low: scaled(low), high: scaled(high), n, bound },
  };
}

/** A percentage in two decimals with its interval in one, as benchmarks publish their rates. */
export const RATE_STYLE = {
  format: (value) => `${fixed2(100 * value)}%`,
  intervalFormat: (value) => (100 * value).toFixed(1).replace("-", "−"),
} satisfies Style;

export function rateFigure(rate: Rate): Figure {
  const { positive, n, unknown } = rate;
  const figure = estimateFigure(rate, RATE_STYLE);
  return {
    ...figure,
    // A sum of cells' rates may be fractional.
    basis: `${Number(positive.toFixed(2))}/${n}`,
    intervalKind: "Wilson, widened for clustering",
    caution: unknown ? `${unknown} unknown` : undefined,
    fields: { ...figure.fields, positive, unknown },
  };
}

/** A cell on one line: "33.86% (213/629; 30.3 to 37.6; 2 unknown)". */
export function cellText(cell: TableCell): string {
  if (!isFigure(cell)) return String(cell ?? "");
  const details = [cell.basis, cell.interval, cell.caution].filter(Boolean);
  return details.length ? `${cell.text} (${details.join("; ")})` : cell.text;
}

const MARKS = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ";

const markAt = (place: number): string =>
  (place < MARKS.length ? "" : markAt(Math.floor(place / MARKS.length) - 1)) + MARKS.charAt(place % MARKS.length);

/** The table with a raised letter on each figure that has notes, and the caption with what the letters mean. */
export function withFootnotes({ head, rows }: Table, caption: string): { table: Table; caption: string } {
  const marks = new Map<string, string>();
  const marked = (cell: TableCell) => {
    if (!isFigure(cell) || !cell.notes?.length) return cell;
    const note = cell.notes.join(" ");
    if (!marks.has(note)) marks.set(note, markAt(marks.size));
    return { ...cell, text: `${cell.text}${marks.get(note)}` };
  };
  const table = { head, rows: rows.map((row) => head.map((_, column) => marked(row[column]))) };
  return { table, caption: [caption, ...[...marks].map(([note, mark]) => mark + note)].join(" ") };
}

/** An outcome, which is 1 or 0 in the CSV. An unknown one is empty there, with a note; one that does not apply has none. */
export function verdictFigure(value: boolean | null | undefined): TableCell {
  if (value === undefined) return undefined;
  if (value === null) return { text: "unknown", fields: { value: null, note: "unknown" } };
  return { text: value ? "yes" : "no", fields: { value: Number(value) } };
}
