import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { EditButton } from "@/components/edits/edit-button";
import { useApi } from "@/components/shell/api";
import { CutHeading, CutSamples, NamedCuts } from "@/components/state/cut-panel";
import { useScope } from "@/components/study/use-scope";
import type { Reading } from "@/components/transcript/part-view";
import { Transcript } from "@/components/transcript/transcript";
import { Loaded } from "@/components/ui/loaded";
import { Caution } from "@/components/ui/notices";
import { Scroller } from "@/components/ui/panel";
import type { BranchText } from "@/server/analysis/states/describe-branch";
import type { BranchDetail, StateDetail } from "@/server/analysis/states/describe-state";
import type { Alignment } from "@/server/analysis/transcript/align-reasoning";
import { visible } from "@/server/core/study/visible";
import { AlignedReasoning } from "./aligned-reasoning";
import { BranchHeading } from "./branch-heading";
import { Dock, DrawerButton, useDrawer } from "./dock";
import { ExplorePanel } from "./explore-panel";
import { LabelButton, LabelForm } from "./label-form";
import { PassageFigure } from "./passage-figure";
import { Scores } from "./scores";
import { SentencePicker } from "./sentence-picker";
import { ShadedReasoning } from "./shaded-reasoning";
import { useExploring } from "./use-exploring";

type Props = Reading & {
  name: string;
  state: StateDetail;
  branch: BranchDetail;
  f: number;
  /** Present where the two reasonings are set level. */
  aligned?: { alignment: Alignment; side: "left" | "right" };
  onBranch: (id: string) => void;
  onF: (f: number) => void;
};

/** A branch's figures and its text load apart. A new cut or score is left out until the text says where it lies. */
function placedIn(text: BranchText, branch: BranchDetail, series: StateDetail["series"]): BranchDetail {
  const cuts = new Set(text.cuts.map(({ id }) => id));
  const scored = new Set(text.scores.flatMap((score) => (score.series === series ? score.f : [])));
  return {
    ...branch,
    cuts: branch.cuts.filter(({ id }) => cuts.has(id)),
    scoredAt: branch.scoredAt.filter((f) => scored.has(f)),
  };
}

/** One branch, read at its last cut at or before f. Its three rows line up with the other side's. */
export function Side({ name, state, branch: figures, f, aligned, onBranch, onF, ...reading }: Props) {
  const api = useApi();
  const { scope } = useScope();
  const source = { study: scope.study, state: state.id, branch: figures.id };
  const query = useQuery(api.states.branch.queryOptions(source));
  const branch = useMemo(
    () => (query.data ? placedIn(query.data, figures, state.series) : figures),
    [query.data, figures, state.series],
  );
  const cut = branch.cuts.findLast((candidate) => candidate.f <= f);
  // An exploratory cut may lie at the f of a planned one. Each gets its own panel.
  const cutsHere = cut ? branch.cuts.filter((other) => other.f === cut.f) : [undefined];
  const reasoning = query.data?.reasoning ?? "";
  const cutIndex = query.data?.cuts.find((stored) => stored.id === cut?.id)?.index;
  const exploring = useExploring(source, onF);
  const { drawer } = useDrawer();
  const { offer, form, setForm } = exploring;
  const scores = query.data?.scores.filter(({ series }) => series === state.series) ?? [];

  return (
    <section
      aria-label={`${name} branch`}
      className="grid min-w-0 grid-cols-1 rounded-lg border bg-surface max-md:mb-3 md:row-span-3 md:grid-rows-subgrid"
    >
      <BranchHeading name={name} state={state} branch={branch} usage={query.data?.usage} onBranch={onBranch} />
      <Scroller
        label={`Text of the ${name.toLowerCase()} branch`}
        className="border-y px-4 py-3 max-md:max-h-[70dvh] xl:px-6"
      >
        <Loaded query={query}>
          {(text) => (
            <div className="space-y-4">
              {text.error && <Caution>This run ended in an error: {visible(text.error)}</Caution>}
              {drawer === "samples" && offer && form?.kind === "sample" ? (
                <SentencePicker
                  reasoning={reasoning}
                  cuts={offer.cuts}
                  kept={form.sentence}
                  onPick={(sentence) => setForm({ kind: "sample", sentence })}
                  {...reading}
                />
              ) : aligned ? (
                <AlignedReasoning branch={branch.id} reasoning={reasoning} {...aligned} {...reading} />
              ) : (
                reasoning && (
                  <ShadedReasoning branch={branch} text={text} series={state.series} f={f} onF={onF} {...reading} />
                )
              )}
              <Transcript
                source={source}
                {...reading}
                empty={
                  !text.reasoning && (
                    <p className="text-muted">
                      No text was kept for this branch. Its <code>reasoning</code> and <code>messages</code> would show
                      here.
                    </p>
                  )
                }
              />
            </div>
          )}
        </Loaded>
      </Scroller>
      <Dock
        summary={branch.cuts.length > 0 && <CutHeading branch={branch} cut={cutsHere[0]} />}
        scores={<Scores scores={scores} f={f} />}
        buttons={
          <>
            {query.data && <PassageFigure state={state.id} branch={branch} text={query.data} f={f} />}
            <EditButton
              source={source}
              reasoning={reasoning}
              cutIndex={cutIndex ?? 0}
              sibling={state.branches.find(({ id }) => id !== branch.id)?.id}
            />
            <DrawerButton name="samples">Samples</DrawerButton>
            <LabelButton labels={query.data?.labels} />
          </>
        }
      >
        {drawer === "samples" ? (
          <>
            <ExplorePanel
              key={branch.id}
              source={source}
              exploring={exploring}
              reasoning={reasoning}
              cutIndex={query.data && (cutIndex ?? reasoning.length)}
              onF={onF}
            />
            {cutsHere.map((each, index) => (
              <div key={`${branch.id} ${each?.id}`}>
                {index > 0 && <CutHeading branch={branch} cut={each} />}
                <CutSamples source={source} branch={branch} cut={each} {...reading} />
              </div>
            ))}
            <NamedCuts source={source} branch={branch} {...reading} />
          </>
        ) : (
          drawer === "label" && query.data && <LabelForm source={source} labels={query.data.labels} />
        )}
      </Dock>
    </section>
  );
}
