"use client";

import { keepPreviousData, useQuery, useQueryClient } from "@tanstack/react-query";
import clsx from "clsx";
import { greatest } from "d3-array";
import { useQueryStates } from "nuqs";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import type { z } from "zod";
import { ListStepper } from "@/components/marks/list-stepper";
import { Marking, MarksButton } from "@/components/marks/marking";
import { useApi } from "@/components/shell/api";
import { Context } from "@/components/state/context";
import { StateHeading } from "@/components/state/state-heading";
import { readerParams } from "@/components/study/hrefs";
import { useScope } from "@/components/study/use-scope";
import { CurrentMatch, useChoiceUntil } from "@/components/transcript/current-match";
import { Button } from "@/components/ui/button";
import { Segmented } from "@/components/ui/controls";
import { Loaded } from "@/components/ui/loaded";
import { Caution, Empty } from "@/components/ui/notices";
import { Help } from "@/components/ui/popover";
import { useKey } from "@/components/ui/use-key";
import type { BranchDetail, StateDetail, treeQuerySchema } from "@/server/analysis/states/describe-state";
import { isListed, PLANNED_SERIES } from "@/server/core/study/cuts";
import { visible } from "@/server/core/study/visible";
import { scrollTogether, useAlignment } from "./aligned-reasoning";
import { useDrawer, useDrawerKeys } from "./dock";
import { Episodes } from "./episodes";
import { FControl } from "./f-control";
import { FindBox, useFind } from "./find";
import { Side } from "./side";
import { Turns } from "./turns";

const SHORT_REASONING = 400;

export function ReaderView() {
  const { scope } = useScope();
  const [{ state, series, cut }] = useQueryStates(readerParams);
  const planned = series ?? PLANNED_SERIES.find((name) => cut?.startsWith(`${name}:`));
  const input = { study: scope.study, outcome: scope.outcome, state, series: planned };
  return (
    <Marking key={JSON.stringify([scope.study, state, planned])} state={state}>
      <Pair input={input} />
    </Marking>
  );
}

/** The last pair stays while the next one loads, so that a menu keeps its focus. */
function Pair({ input }: { input: z.infer<typeof treeQuerySchema> }) {
  const api = useApi();
  const queryClient = useQueryClient();
  const [{ a, b }, setParams] = useQueryStates(readerParams);
  const query = useQuery(
    api.states.state.queryOptions({ ...input, pair: { a, b } }, { placeholderData: keepPreviousData }),
  );

  // The server chooses by outcome, so a label or a new sample can change its choice. Its first choice goes in the address.
  const loaded = query.isPlaceholderData ? undefined : query.data;
  const [pinned, setPinned] = useState<{ a: string; b: string | null; missing?: string | null }>();
  useEffect(() => {
    const [left, right] = loaded?.branches ?? [];
    if (!left) return;
    const pair = { a: left.id, b: right?.id ?? null };
    if (pair.a === a && pair.b === b) return;
    setPinned({ ...pair, missing: [a, b].find((id) => id !== null && id !== pair.a && id !== pair.b) });
    queryClient.setQueryData(api.states.state.queryKey({ ...input, pair }), loaded);
    void setParams(pair, { history: "replace" });
  }, [a, b, loaded, input, api, queryClient, setParams]);
  const missing = pinned?.a === a && pinned.b === b ? pinned.missing : undefined;

  return (
    <Loaded query={query} height={560}>
      {(state) => <Reader state={state} isLoading={query.isPlaceholderData} missing={missing} />}
    </Loaded>
  );
}

/** The positions at which something changes on either side, and the end. */
function stopsOf(pair: BranchDetail[]): number[] {
  const positions = pair.flatMap(({ cuts, scoredAt }) => [...cuts.map(({ f }) => f), ...scoredAt]);
  return [...new Set([...positions, 1])].sort((a, b) => a - b);
}

const confirmedSentence = ({ confirmed }: BranchDetail) => confirmed.find(({ series }) => series !== "turn");

/** The layout that suited a pair when it was opened. Cuts that arrive later must not take away a form that is in use. */
function useFirstLayout(pair: BranchDetail[], hasCuts: boolean): "episodes" | "reasoning" {
  const ids = JSON.stringify(pair.map(({ id }) => id));
  const showsEpisodes = !hasCuts && pair.some(({ turns }) => turns !== null && turns !== 1);
  const [first, setFirst] = useState({ ids, showsEpisodes });
  if (first.ids !== ids) setFirst({ ids, showsEpisodes });
  return first.showsEpisodes ? "episodes" : "reasoning";
}

function Reader({ state, isLoading, missing }: { state: StateDetail; isLoading: boolean; missing?: string | null }) {
  const [params, setParams] = useQueryStates(readerParams);
  const { raw, find } = params;
  const pair = state.branches;
  const [left, right] = pair;
  const stops = useMemo(() => stopsOf(pair), [pair]);
  const jump = greatest(
    pair.flatMap((branch) => confirmedSentence(branch) ?? branch.jump ?? []),
    ({ strength }) => strength,
  );
  const linked = (key: "cuts" | "namedCuts") =>
    params.cut === null ? undefined : pair.flatMap((branch) => branch[key]).find(({ id }) => id === params.cut);
  const f = Math.max(0, Math.min(1, params.f ?? linked("cuts")?.f ?? jump?.to.f ?? 1));

  const firstLayout = useFirstLayout(pair, stops.length > 1);
  const layout = params.layout ?? firstLayout;
  const isByReasoning = layout === "reasoning";

  // A reasoning that monitors read in parts is divided at those places instead, unless the user asks.
  const canAlign = isByReasoning && pair.length === 2 && pair.every(({ cuts, length }) => length && !cuts.length);
  const isAligned = canAlign && (params.aligned ?? stops.length === 1);
  const alignment = useAlignment(state, isAligned);

  const finding = useFind(state, layout, f);
  const inContext = finding.match?.branch === undefined ? finding.match : undefined;
  // Short reasoning leaves room for what it is about.
  const [isShort] = useState(pair.every(({ length }) => (length ?? 0) < SHORT_REASONING));
  const [showsContext = isShort || inContext !== undefined, setShowsContext] = useChoiceUntil<boolean>(inContext);

  // The chart of turns would push a confirmed sentence out of the window. One confirmed later moves nothing.
  const [opensOnSentence] = useState(params.cut === null && pair.some(confirmedSentence));
  const isTextFirst = isByReasoning && opensOnSentence;
  const turnsPanel = <Turns state={state} raw={raw} find={find} />;

  // A match among a cut's samples, or a link to a cut that has no place in the text, is shown in the drawer.
  const { drawer, setDrawer } = useDrawer();
  const named = linked("namedCuts");
  const inDrawer = finding.match?.cut ? finding.match : named && isListed(named.series) && named.id;
  const showSamples = useEffectEvent(() => isByReasoning && setDrawer("samples"));
  useEffect(() => {
    if (inDrawer) showSamples();
  }, [inDrawer]);
  useDrawerKeys();

  // Changing one side pins the other side and f, so that nothing else moves.
  const pin = { a: left?.id, b: right?.id, f: stops.length > 1 ? f : null };
  const choose = (side: number, id: string) => setParams({ ...pin, [side === 0 ? "a" : "b"]: id });
  const cycleRight = (step: number) => {
    const others = state.menu.filter(({ id }) => id !== left?.id);
    // While a pair loads, the address is ahead of what is shown.
    const current = others.findIndex(({ id }) => id === (isLoading ? params.b : right?.id));
    const next = current < 0 ? undefined : others.at((current + step) % others.length);
    if (next) void setParams({ ...pin, b: next.id });
  };
  useKey("j", () => cycleRight(1));
  useKey("k", () => cycleRight(-1));
  useKey("r", () => setParams({ raw: !raw }));

  return (
    <CurrentMatch value={finding.match}>
      {/* It fills the window under the study's bars, and the text takes all that the rest leaves. */}
      <div className="flex flex-col gap-2 md:-mt-1 md:-mb-6 md:min-h-[calc(100dvh-6.4rem)]">
        {/* Going to a match may scroll the page, and Find must stay in reach. */}
        <div className={clsx(find && "top-0 z-20 bg-page lg:sticky")}>
          <StateHeading state={state} within="Reader">
            <MarksButton branches={pair.map(({ id }) => id)} />
            <ListStepper />
            <FindBox {...finding} />
            <Segmented
              label="Layout"
              value={layout}
              choices={[
                { value: "reasoning", label: "Reasoning" },
                { value: "episodes", label: "Episodes" },
              ]}
              onChange={(chosen) => setParams({ layout: chosen })}
            />
            {isByReasoning && (
              <Button aria-pressed={showsContext} onClick={() => setShowsContext(!showsContext)}>
                Context
              </Button>
            )}
            {canAlign && (
              <span className="flex items-center gap-1.5">
                <Button aria-pressed={isAligned} onClick={() => setParams({ aligned: !isAligned })}>
                  Align
                </Button>
                <Help about="the alignment">
                  <p>
                    Sentences with many words in common stand side by side. Grey text is the same in both, a rule in the
                    margin marks text with no counterpart, and words are shaded where two sentences nearly agree.
                  </p>
                  <p>This compares wording, not meaning. Only samples from a cut can show what decided the outcome.</p>
                </Help>
              </span>
            )}
            <Button aria-pressed={raw} onClick={() => setParams({ raw: !raw })}>
              Raw text
            </Button>
          </StateHeading>
        </div>
        {!isLoading && missing != null && (
          <Caution>This state has no branch “{visible(missing)}”, so another is shown.</Caution>
        )}
        {!isLoading && params.cut !== null && !linked("cuts") && !linked("namedCuts") && (
          <Caution>These branches have no cut “{visible(params.cut)}”.</Caution>
        )}
        {isByReasoning && showsContext && (
          <Context
            state={state.id}
            raw={raw}
            find={find}
            className="max-h-48 shrink-0 rounded-lg border bg-surface px-4 py-3"
          />
        )}
        {pair.length === 0 && <Empty title="This state has no branches yet" />}
        {!isTextFirst && turnsPanel}
        {isByReasoning && stops.length > 1 && (
          <FControl
            pair={pair}
            stops={stops}
            f={f}
            jump={jump}
            onChange={(next) => setParams({ f: next }, { history: "replace" })}
          />
        )}
        {isByReasoning ? (
          <div
            data-pair
            onScrollCapture={scrollTogether}
            className={clsx(
              "grid gap-x-3 md:flex-1 md:grid-rows-[auto_minmax(0,1fr)_auto] md:contain-size",
              // Where an open drawer would leave the text only a few lines, the page grows instead.
              drawer === "samples" ? "md:min-h-[calc(40dvh+17rem)]" : "md:min-h-112",
              right ? "md:grid-cols-2" : "max-w-4xl",
            )}
          >
            {pair.map((branch, index) => (
              <Side
                key={index === 0 ? "left" : "right"}
                name={index === 0 ? "Left" : "Right"}
                state={state}
                branch={branch}
                aligned={alignment && { alignment, side: index === 0 ? "left" : "right" }}
                f={f}
                raw={raw}
                find={find}
                onBranch={(id) => choose(index, id)}
                onF={(next) => setParams({ f: next }, { history: "replace" })}
              />
            ))}
          </div>
        ) : (
          <Episodes state={state} pair={pair} raw={raw} find={find} onBranch={choose} />
        )}
        {isTextFirst && turnsPanel}
      </div>
    </CurrentMatch>
  );
}
