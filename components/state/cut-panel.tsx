import { useQueryStates } from "nuqs";
import { readerParams } from "@/components/study/hrefs";
import { Samples } from "@/components/transcript/cut-samples";
import type { Reading } from "@/components/transcript/part-view";
import { Select } from "@/components/ui/controls";
import { count, fraction } from "@/components/ui/format";
import { Badge } from "@/components/ui/notices";
import type { BranchDetail } from "@/server/analysis/states/describe-state";
import type { CutDetail } from "@/server/analysis/states/q-curve";
import type { BranchRef } from "@/server/core/study/cuts";
import { isListed, isPlanned } from "@/server/core/study/cuts";
import { moveText, moveWords, qText } from "./cut-text";

type Props = Reading & {
  source: BranchRef;
  branch: Pick<BranchDetail, "id" | "cuts" | "namedCuts" | "approximate">;
  cut?: CutDetail;
};

/** A cut's q, and what was sampled from it. */
export function CutPanel(props: Props & { cut: CutDetail }) {
  return (
    <div>
      <CutHeading branch={props.branch} cut={props.cut} />
      <CutSamples {...props} />
    </div>
  );
}

export function CutHeading({ branch, cut }: Pick<Props, "branch" | "cut">) {
  if (!cut) return <p className="text-muted">This branch has no cut at or before this f.</p>;
  return (
    <h3 className="tabular-nums">
      <span className="font-semibold">Cut {placeText(cut)}:</span> {qText(cut, branch.approximate)}{" "}
      {!isPlanned(cut.series) && cut.series !== "turn" && (
        <Badge title="Not in the study's plan, so it counts in no metric.">{cut.series}</Badge>
      )}
    </h3>
  );
}

export function CutSamples({ branch, cut, ...rest }: Props) {
  if (!cut) {
    const text = "This reasoning has no cuts. Continuations sampled from its prefixes would show here.";
    return branch.cuts.length === 0 && <p className="text-muted">{text}</p>;
  }
  const words = moveWords(branch.cuts, cut);
  return (
    <>
      <p className="mb-1.5 text-xs text-muted tabular-nums">
        {words && `${words}: ${moveText(cut)}. `}
        {branch.approximate && "The source's n is approximate."}
      </p>
      <Samples cut={cut} {...rest} />
    </>
  );
}

function placeText({ series, turn, f }: CutDetail): string {
  if (series === "turn" && f === 0) return `at the start of turn ${turn}`;
  return `${turn === undefined ? "" : `in turn ${turn} `}at f = ${fraction(f)}`;
}

/** Edited and search cuts. They have no place on the slider, so they are chosen from a menu. */
export function NamedCuts({ branch, ...rest }: Omit<Props, "cut">) {
  const [{ cut: id }, setParams] = useQueryStates(readerParams);
  const cuts = branch.namedCuts.filter(({ series }) => isListed(series));
  if (cuts.length === 0) return null;
  const cut = cuts.find((each) => each.id === id);
  const choices = cuts.map((each) => ({
    value: each.id,
    label: `${each.id} · ${each.series} ${placeText(each)}`,
  }));
  return (
    <div className="space-y-2">
      <Select
        label="Other cuts"
        value={cut?.id ?? ""}
        choices={[{ value: "", label: `Choose one of ${count(choices.length)}` }, ...choices]}
        onChange={(chosen) => setParams({ cut: chosen || null })}
      />
      {cut && <CutPanel key={`${branch.id} ${cut.id}`} branch={branch} cut={cut} {...rest} />}
    </div>
  );
}
