import { useScope } from "@/components/study/use-scope";
import { DataTable } from "@/components/ui/data-table";
import { fraction } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Panel } from "@/components/ui/panel";
import type { ListedEdit } from "@/server/analysis/edits/list-edits";
import { visible } from "@/server/core/study/visible";
import { AFTER_WORDS, ChangeText, EffectText, KindBadge, useStateEdits } from "./edit-parts";

type Props = {
  edits: ListedEdit[];
  hrefOf: (edit: ListedEdit) => string;
  /** How much of an edit's place to name. */
  place?: "state" | "branch";
};

export function EditsTable({ edits, hrefOf, place }: Props) {
  return (
    <DataTable
      label="Edited branches"
      rows={edits}
      rowKey={({ state, branch, cut }) => JSON.stringify([state, branch, cut])}
      columns={[
        {
          title: "Edit",
          isHeader: true,
          cell: (edit) => (
            <>
              <Link className="link whitespace-nowrap" href={hrefOf(edit)}>
                {visible(edit.name ?? edit.cut)}
              </Link>
              <span className="block w-max max-w-48 text-xs font-normal text-muted wrap-anywhere">
                {place === "state" && `${visible(edit.state)}, `}
                {place && `branch ${visible(edit.branch)}, `}f&nbsp;=&nbsp;{fraction(edit.f)}
              </span>
            </>
          ),
        },
        { title: "Change", className: "w-full min-w-44", cell: ({ text }) => <ChangeText text={text} isShort /> },
        {
          title: "Kind",
          cell: ({ kind, after }) => (
            <>
              <KindBadge kind={kind} />
              <span className="block text-xs text-muted">{AFTER_WORDS[after]}</span>
            </>
          ),
        },
        { title: "Control", cell: ({ control }) => <Counts {...control} /> },
        { title: "Edited", cell: ({ edited }) => <Counts {...edited} /> },
        { title: "Effect", className: "min-w-40", cell: (edit) => <EffectText {...edit} /> },
      ]}
    />
  );
}

function Counts({ positive, n, unknown }: ListedEdit["control"]) {
  return (
    <span className="whitespace-nowrap tabular-nums">
      {positive} of {n}
      {unknown > 0 && <span className="block text-xs text-muted">{unknown} unknown</span>}
    </span>
  );
}

/** Under a state's tree. It shows nothing where the state has no edits. */
export function StateEdits({ state }: { state: string }) {
  const { href, outcome } = useScope();
  const edits = useStateEdits(state);
  if (edits.length === 0) return null;
  return (
    <Panel title="Edits" caption={`How each changed the chance of ${visible(outcome.title)}, against a fresh control.`}>
      <EditsTable edits={edits} place="branch" hrefOf={({ branch, cut }) => href("edits", { state, a: branch, cut })} />
    </Panel>
  );
}
