import { fixed2, fraction, range, signed } from "@/components/ui/format";
import type { Jump } from "@/server/analysis/states/q-curve";

export function JumpText({ jump }: { jump: Jump }) {
  return (
    <>
      <span className="link font-medium group-hover:decoration-ink">{signed(fixed2)(jump.value)}</span>{" "}
      <span className="text-xs text-muted">{range(jump)}</span>
      <span className="block text-xs text-muted">
        at f = {fraction(jump.to.f)}
        {!jump.isClear && ", may be noise"}
      </span>
    </>
  );
}
