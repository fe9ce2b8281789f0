import { useScope } from "@/components/study/use-scope";
import { Button, buttonClass } from "@/components/ui/button";
import { count, plural } from "@/components/ui/format";
import { Key } from "@/components/ui/key";
import { Link } from "@/components/ui/link";
import { useKey } from "@/components/ui/use-key";
import type { Review } from "./use-review";
import { ANSWERS } from "./verdict-bar";

export function EndScreen({ review: { items, goTo } }: { review: Review }) {
  const { href } = useScope();
  const left = items.filter(({ label }) => !label).length;
  const resume = () => goTo(items.findIndex(({ label }) => !label));
  useKey("Enter", resume, left > 0);

  return (
    <section aria-label="Your labels" className="space-y-5 rounded-lg border bg-surface px-6 py-10 text-center">
      <p className="text-lg font-semibold">
        {left ? `${plural(left, "branch", "branches")} still to label` : "Every branch in this queue has your label"}
      </p>
      <dl className="flex justify-center gap-10">
        {ANSWERS.map(({ value, word }) => (
          <div key={word}>
            <dt className="text-muted">{word}</dt>
            <dd className="text-2xl font-semibold tabular-nums">
              {count(items.filter(({ label }) => label?.value === value).length)}
            </dd>
          </div>
        ))}
      </dl>
      <div className="flex flex-wrap justify-center gap-2">
        <Button onClick={() => goTo(items.length - 1)}>
          Go back <Key>k</Key>
        </Button>
        {left ? (
          <Button tone="primary" onClick={resume}>
            Go to the first unlabelled <Key>Enter</Key>
          </Button>
        ) : (
          <Link className={buttonClass("primary")} href={href("judges")}>
            Compare with the verdicts
          </Link>
        )}
      </div>
      {!left && (
        <p className="text-[13px] text-muted">
          Make any changes first: once you have seen the verdicts, your labels are no longer blind.
        </p>
      )}
    </section>
  );
}
