import { useScope } from "@/components/study/use-scope";
import { qColour } from "@/components/ui/colours";
import { range } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { kindWords } from "@/server/core/study/edits";
import { signed2, useStateEdits } from "./edit-parts";

type Props = { state: string; branch: string; x: (f: number) => number; y: number };

const SIZE = 9;

/** A branch's edits in its lane of the tree: each a twig from where it leaves the reasoning, to a square of its q. */
export function EditNodes({ state, branch, x, y }: Props) {
  const { href } = useScope();
  let left = -Infinity;
  return useStateEdits(state)
    .filter((edit) => edit.branch === branch)
    .map(({ cut, kind, f, edited: { q }, effect, reason }) => {
      left = Math.max(x(f) + 10, left + SIZE + 3);
      const label = `Edit, ${kindWords(kind)}: ${effect ? `${signed2(effect.value)} (${range(effect, signed2)})` : reason}`;
      return (
        <g key={cut}>
          <path
            d={`M${x(f)} ${y - 5}v-6q0 -8 8 -8H${left}`}
            fill="none"
            pointerEvents="none"
            className="stroke-muted"
          />
          <Link href={href("edits", { state, a: branch, cut })} aria-label={label}>
            <title>{label}</title>
            <rect
              x={left}
              y={y - 19 - SIZE / 2}
              width={SIZE}
              height={SIZE}
              fill={q === null ? "var(--color-surface)" : qColour(q)}
              className="stroke-ink"
            />
          </Link>
        </g>
      );
    });
}
