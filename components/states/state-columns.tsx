import { max } from "d3-array";
import type { ReactNode } from "react";
import type { useScope } from "@/components/study/use-scope";
import { Plain } from "@/components/text/plain";
import { fixed2, range } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { NoteCount } from "@/components/ui/note-count";
import { shortenAmong } from "@/components/ui/shorten-among";
import type { StateRow } from "@/server/analysis/states/list-states";
import { own } from "@/server/core/study/own";
import { visible } from "@/server/core/study/visible";
import { JumpSentence, JumpText } from "./jump-text";
import { jumpParams } from "./jump-words";
import { MatchedCell } from "./search-matches";
import { OutcomeStrip, Sparkline } from "./state-glyphs";
import { matchParams } from "./states-list";

type Column = { key: string; title: string; width: number; sort?: string; cell: (row: StateRow) => ReactNode };

const CHARACTER = 7;

export const rateTitle = ({ catalog, outcome }: Pick<ReturnType<typeof useScope>, "catalog" | "outcome">) =>
  catalog.selection === "by-outcome" ? `${outcome.name} at f = 0` : `${outcome.name} rate`;

/** A state with one uncut branch has no tree to show, so it opens in the Reader. */
export function rowHref(
  { href }: Pick<ReturnType<typeof useScope>, "href">,
  { id, branches, spark }: Pick<StateRow, "id" | "branches" | "spark">,
): string {
  return href(branches === 1 && spark.length === 0 ? "reader" : "state", { state: id });
}

/**
 * The figures come before the factors, which may be many. A factor with one value says nothing here and is left out.
 * `rows` set the widths, and long names are shortened so that they differ among all `loaded` rows.
 */
export function stateColumns(
  { catalog, outcome, href }: ReturnType<typeof useScope>,
  rows: StateRow[],
  loaded: StateRow[],
): Column[] {
  const ids = loaded.map(({ id }) => id);
  const state: Column = {
    key: "id",
    title: "State",
    width: rows.some(({ snippet }) => snippet)
      ? 440
      : (rows.some(({ notes }) => notes) ? 68 : 32) + CHARACTER * Math.min(50, max(rows, ({ id }) => id.length) ?? 0),
    sort: "id",
    cell: ({ id, snippet, ...row }) => (
      <>
        <span className="flex items-center gap-2">
          <Link
            href={rowHref({ href }, { id, ...row })}
            title={id}
            className={`link font-medium ${snippet ? "" : "line-clamp-2 leading-tight wrap-anywhere whitespace-normal"}`}
          >
            {visible(shortenAmong(id, ids, snippet ? 52 : 80))}
          </Link>
          <NoteCount notes={row.notes} />
        </span>
        {snippet && (
          <Link
            href={href(snippet.branch === null ? "state" : "reader", {
              state: id,
              ...matchParams({ snippet, note: row.note }),
            })}
            className="line-clamp-2 text-xs whitespace-normal text-muted hover:text-ink"
          >
            {row.note && <span className="font-medium text-marked">{visible(row.note.by)} noted: </span>}
            <Plain text={snippet.before} />
            <mark className="bg-yellow-300 text-black">
              <Plain text={snippet.match} />
            </mark>
            <Plain text={snippet.after} />
          </Link>
        )}
      </>
    ),
  };
  const endings: Column = {
    key: "branches",
    title: "Branches",
    width: 56 + 12 * Math.max(3, Math.min(10, max(rows, ({ branches }) => branches) ?? 0)),
    sort: "branches",
    cell: (row) => <OutcomeStrip {...row} />,
  };
  const matched: Column[] = rows.some((row) => row.matched)
    ? [{ key: "matched", title: "Matched", width: 176, cell: (row) => <MatchedCell {...row} /> }]
    : [];
  const rate: Column = {
    key: "rate",
    title: rateTitle({ catalog, outcome }),
    width: 150,
    sort: "rate",
    cell: ({ rate, endings }) => (
      <>
        {rate ? <span className="font-medium">{fixed2(rate.value)} </span> : null}
        <span className="text-xs text-muted">{rate ? range(rate) : "no known sample"}</span>
        <p className="text-xs text-muted">
          {rate && `${rate.positive} of ${rate.n}`}
          {endings.unknown > 0 && `${rate ? ", " : ""}${endings.unknown} unknown`}
        </p>
      </>
    ),
  };
  const cuts: Column[] = [
    { key: "q", title: "Chance of yes (q)", width: 150, cell: ({ spark }) => <Sparkline lines={spark} /> },
    {
      key: "jump",
      title: "Surest jump",
      width: 520,
      sort: "jump",
      cell: ({ id, jump, whyNoJump }) =>
        jump ? (
          <Link
            href={href("reader", { state: id, ...jumpParams(jump) })}
            className="group block truncate leading-tight"
          >
            <JumpSentence state={id} jump={jump} className="block truncate" />
            <JumpText jump={jump} />
          </Link>
        ) : (
          <span className="text-xs whitespace-normal text-muted">{whyNoJump}</span>
        ),
    },
  ];
  const factors = catalog.factors
    .filter(({ values }) => values.length > 1)
    .map(({ name, values }): Column => {
      const longest = Math.max(name.length + 2, max(values, ({ value }) => value.length) ?? 0);
      const others = [...new Set(loaded.flatMap(({ factors }) => own(factors, name) ?? []))];
      return {
        key: `factor:${name}`,
        title: name,
        width: 32 + CHARACTER * Math.min(28, longest),
        sort: `factor:${name}`,
        cell: ({ factors }) => (
          <span title={own(factors, name)}>{visible(shortenAmong(own(factors, name) ?? "–", others, 28))}</span>
        ),
      };
    });
  const shown = cuts.filter(({ key }) => catalog.hasCuts || (key === "jump" && catalog.hasConfirmedJumps));
  return [state, ...matched, endings, rate, ...shown, ...factors];
}
