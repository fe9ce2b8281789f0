import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { useQueryStates } from "nuqs";
import { useApi } from "@/components/shell/api";
import { NamedCuts } from "@/components/state/cut-panel";
import { readerParams } from "@/components/study/hrefs";
import { useScope } from "@/components/study/use-scope";
import { AlignedTranscripts } from "@/components/transcript/aligned-transcripts";
import type { Reading } from "@/components/transcript/part-view";
import { Transcript } from "@/components/transcript/transcript";
import { Caution, Failure } from "@/components/ui/notices";
import { Scroller } from "@/components/ui/panel";
import type { BranchDetail, StateDetail } from "@/server/analysis/states/describe-state";
import { visible } from "@/server/core/study/visible";
import { BranchHeading } from "./branch-heading";
import { Dock, useDrawer } from "./dock";
import { EpisodeExplorePanel } from "./explore-panel";
import { LabelButton, LabelForm } from "./label-form";
import { Scores } from "./scores";
import { useExploring } from "./use-exploring";

type Props = Reading & { state: StateDetail; pair: BranchDetail[]; onBranch: (side: number, id: string) => void };

/** Whole episodes: one from its first message, or two aligned. */
export function Episodes({ state, pair, onBranch, ...reading }: Props) {
  const { scope } = useScope();
  const ref = { study: scope.study, state: state.id };
  const [left, right] = pair;
  if (!left) return null;
  const columns = clsx("grid", right && "max-md:divide-y md:grid-cols-2 md:divide-x");

  return (
    <div className={clsx("flex flex-1 flex-col rounded-lg border bg-surface", !right && "max-w-5xl")}>
      <div className={columns}>
        {pair.map((branch, side) => (
          <Heading
            key={branch.id}
            name={side ? "Right" : "Left"}
            state={state}
            branch={branch}
            onBranch={(id) => onBranch(side, id)}
          />
        ))}
      </div>
      <Scroller
        label={right ? "Both episodes" : "The episode"}
        className="border-y px-4 py-3 max-md:max-h-[70dvh] md:min-h-88 md:flex-1 md:contain-size"
      >
        {right ? (
          <AlignedTranscripts
            key={`${left.id}\n${right.id}\n${reading.find}`}
            state={ref}
            a={left.id}
            b={right.id}
            {...reading}
          />
        ) : (
          <Transcript
            source={{ ...ref, branch: left.id, episode: true }}
            empty={<p className="text-muted">The log holds no messages for this run.</p>}
            {...reading}
          />
        )}
      </Scroller>
      <div className={columns}>
        {pair.map((branch) => (
          <Verdicts key={branch.id} state={state} branch={branch} {...reading} />
        ))}
      </div>
    </div>
  );
}

function useBranch(state: StateDetail, branch: BranchDetail) {
  const api = useApi();
  const source = { study: useScope().scope.study, state: state.id, branch: branch.id };
  return { source, query: useQuery(api.states.branch.queryOptions(source)) };
}

function Heading(props: { name: string; state: StateDetail; branch: BranchDetail; onBranch: (id: string) => void }) {
  const { data } = useBranch(props.state, props.branch).query;
  return (
    <section aria-label={`${props.name} branch`} className="min-w-0">
      <BranchHeading {...props} usage={data?.usage} />
      {data?.error && (
        <div className="px-4 pb-2">
          <Caution>This run ended in an error: {visible(data.error.slice(0, 2000))}</Caution>
        </div>
      )}
    </section>
  );
}

function Verdicts({ state, branch, ...reading }: Reading & { state: StateDetail; branch: BranchDetail }) {
  const { source, query } = useBranch(state, branch);
  const [, setParams] = useQueryStates(readerParams);
  const onF = (f: number) => void setParams({ f, layout: "reasoning" });
  const exploring = useExploring(source, onF);
  const { drawer } = useDrawer();
  return (
    <Dock
      summary={
        <div className="min-w-0 flex-1 space-y-1">
          <EpisodeExplorePanel source={source} exploring={exploring} onF={onF} />
          <NamedCuts source={source} branch={branch} {...reading} />
          {query.error && <Failure message={query.error.message} />}
        </div>
      }
      scores={query.data && <Scores scores={query.data.scores.filter(({ series }) => series === state.series)} f={1} />}
      buttons={<LabelButton labels={query.data?.labels} />}
    >
      {drawer === "label" && query.data && <LabelForm source={source} labels={query.data.labels} />}
    </Dock>
  );
}
