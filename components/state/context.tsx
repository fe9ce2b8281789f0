import { useScope } from "@/components/study/use-scope";
import type { Reading } from "@/components/transcript/part-view";
import { Transcript } from "@/components/transcript/transcript";
import { Scroller } from "@/components/ui/panel";

export function Context({ state, className, ...reading }: Reading & { state: string; className: string }) {
  const { scope } = useScope();
  const empty = (
    <p className="text-muted">
      This state has no context. A <code>context</code> on its record, or a <code>prompt</code> column in a table, would
      show here.
    </p>
  );
  return (
    <Scroller label="The state's messages" className={className}>
      <Transcript source={{ study: scope.study, state }} atInjection empty={empty} {...reading} />
    </Scroller>
  );
}
