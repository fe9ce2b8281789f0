"use client";

import { useQuery } from "@tanstack/react-query";
import { useApi } from "@/components/shell/api";
import { useScope } from "@/components/study/use-scope";
import { EstimateTile } from "@/components/ui/estimate";
import { fixed3, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Loaded } from "@/components/ui/loaded";
import { Caution, Empty } from "@/components/ui/notices";
import { useRowKeys } from "@/components/ui/use-key";
import { STUDY_KEYS, STUDY_METRICS } from "@/server/analysis/metrics/metric-table";
import { visible } from "@/server/core/study/visible";
import { ExplainButton, Explainer } from "./explainer";
import { FactorSplit } from "./factor-split";
import { type Overview, plainSentence, rateBasis } from "./figures";
import { RateHistogram } from "./rate-histogram";
import { StartReading } from "./start-reading";

export function OverviewView() {
  const api = useApi();
  const { scope, catalog } = useScope();
  const query = useQuery(api.metrics.overview.queryOptions(scope));
  useRowKeys();

  if (query.data?.counts.states === 0) {
    return scope.where.length ? (
      <Empty title="No state matches">Remove a filter to see more.</Empty>
    ) : (
      <Empty title="This study has no states yet">Import records into it, and they will show here.</Empty>
    );
  }
  return (
    <>
      <div className="flex flex-wrap items-start justify-between gap-x-4 empty:hidden">
        {catalog.description && (
          <p className="max-w-[130ch] min-w-0 break-words text-muted">{visible(catalog.description)}</p>
        )}
        <ExplainButton />
      </div>
      <Explainer />
      <Loaded query={query} height={220}>
        {(overview) => <Headline overview={overview} />}
      </Loaded>
      {!query.error && (
        <>
          <div className="grid items-start gap-4 lg:grid-cols-[3fr_2fr]">
            <StartReading />
            <Loaded query={query} height={380}>
              {(overview) => <RateHistogram overview={overview} />}
            </Loaded>
          </div>
          <FactorSplit />
        </>
      )}
    </>
  );
}

function Headline({ overview }: { overview: Overview }) {
  const { catalog, outcome, href } = useScope();
  const pooled = overview.pooledFactors;
  const picked = overview.selection === "by-outcome";
  const mixed = href("states", { only: overview.counts.mixedStates ? "mixed" : null });
  const byRate = href("states", { sort: "rate" });

  return (
    <div className="space-y-3">
      <p className="max-w-[88ch] text-lg leading-snug tracking-tight text-pretty break-words">
        {visible(plainSentence(overview, outcome.title))}
      </p>
      <Counts counts={overview.counts} />
      <div className="grid grid-cols-2 gap-3 lg:grid-cols-4 lg:gap-4">
        {STUDY_KEYS.map((key) => {
          const { title, meaning, help, linksTo } = STUDY_METRICS[key];
          return (
            <EstimateTile
              key={key}
              title={title}
              help={help}
              format={fixed3}
              estimate={overview[key]}
              href={linksTo === "mixed" ? mixed : byRate}
            >
              {key === "rate" && <p>{rateBasis(overview, picked)}</p>}
              {meaning && overview[key].value !== null && <p>{meaning}</p>}
            </EstimateTile>
          );
        })}
      </div>
      {pooled.length > 0 && (
        <Caution>
          These figures pool the values of {pooled.join(" and ")}. Filter or split by{" "}
          {pooled.length > 1 ? "them" : "it"}, or see the{" "}
          <Link href={href("benchmark")} className="link">
            Benchmark view
          </Link>
          , which keeps them apart.
        </Caution>
      )}
      {overview.mixedProviders && <Caution>{visible(overview.mixedProviders)}</Caution>}
      {(picked || catalog.approximate) && (
        <Caution>
          {picked &&
            "These branches were picked for how they ended, so each state's rate comes from the continuations of its cuts at f = 0. "}
          {catalog.approximate && "Some cuts' n is approximate: the source gives only a nominal number of samples."}
        </Caution>
      )}
    </div>
  );
}

function Counts({ counts }: Pick<Overview, "counts">) {
  const { href } = useScope();
  const links = [
    [plural(counts.states, "state"), href("states")],
    [plural(counts.mixedStates, "mixed state"), href("states", { only: "mixed" })],
    [plural(counts.branches, "branch", "branches"), href("states", { sort: "branches" })],
    [plural(counts.unknownBranches, "unknown branch", "unknown branches"), href("states", { only: "unknown" })],
    [plural(counts.cuts, "cut"), href("curves")],
    [plural(counts.continuations, "continuation"), href("states", { sort: "jump" })],
  ] as const;
  return (
    <ul aria-label="Counts" className="flex flex-wrap gap-x-5 gap-y-1 text-muted tabular-nums">
      {links.map(([text, to]) => (
        <li key={text}>
          <Link href={to} className="link hover:text-ink">
            {text}
          </Link>
        </li>
      ))}
    </ul>
  );
}
