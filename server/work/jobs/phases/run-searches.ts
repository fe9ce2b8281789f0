import { index, range } from "d3-array";
import type { Db } from "@/db/connection";
import { readContinuationKeys, readSearches } from "@/db/read/read-progress";
import { write } from "@/db/write/write";
import { type BranchRef, type CutPlace, cutId } from "@/server/core/study/cuts";
import type { SampleCounts } from "@/server/core/study/exploration";
import { own } from "@/server/core/study/own";
import type { CutPosition } from "@/server/work/jobs/plan/cut-positions";
import { isFailed } from "@/server/work/jobs/plan/stored";
import type { Job } from "@/server/work/jobs/runner/job";
import { type BranchResult, type Route, searchBranch } from "@/server/work/jobs/search/search-branch";
import { type Draw, TooFewKnownError } from "@/server/work/jobs/search/tipping-point";
import { continuationUnit } from "./sample-units";

export type Target = { ref: BranchRef; route: Route };

type Settings = {
  outcome: string;
  budget: number;
  /** Names the samples, and so seeds them. A search uses again those that are stored under its number. */
  attempt: number;
  retryErrors?: boolean;
};

/** A config's search. Each from the Reader takes a number above any that its branch has had. */
export const CONFIG_ATTEMPT = 0;

export function attemptOf(sampleId: string): number | undefined {
  const [, attempt] = /^search(\d{1,9})-\d+$/.exec(sampleId) ?? [];
  return attempt === undefined ? undefined : Number(attempt);
}

/**
 * Searches branches side by side, in rounds, and stores each result as it comes. Returns how each one ended:
 * with a result, or with too few known outcomes to go on.
 */
export async function runSearches(db: Db, job: Job, targets: Target[], settings: Settings) {
  const searches = targets.map((target) => new BranchSearch(db, target, settings));
  const firstPhase = job.progress.phases.length;
  let open = searches;
  for (let round = 1; open.length > 0; round++) {
    const isLast = open.every(({ stage }) => stage === "confirm");
    await job.phase(
      isLast ? "search: fresh tests" : `search: round ${round}`,
      open.flatMap((search) => search.missingUnits()),
    );
    if (!isLast) job.joinPhases(firstPhase, "search: choosing steps");
    for (const search of open) await search.advance();
    open = open.filter(({ ended }) => !ended);
  }
  return searches.flatMap(({ ref, ended }) => (ended ? { ref, ended } : []));
}

const keyOf = (place: CutPlace, id: string) => `${cutId(place)} ${id}`;

class BranchSearch {
  readonly ref: BranchRef;
  stage: Draw<unknown>["stage"] = "search";
  ended?: BranchResult | TooFewKnownError;

  private readonly steps: ReturnType<typeof searchBranch>;
  /** By cut, how many samples it has asked for. No id is asked for twice, so a test's samples are fresh. */
  private readonly asked = new Map<string, number>();
  private wanted: { position: CutPosition; ids: string[] }[] = [];

  constructor(
    private readonly db: Db,
    { ref, route }: Target,
    private readonly settings: Settings,
  ) {
    this.ref = ref;
    this.steps = searchBranch(route, settings.outcome, settings.budget);
    this.take(this.steps.next());
  }

  missingUnits() {
    const stored = this.readStored();
    return this.wanted.flatMap(({ position, ids }) =>
      ids.flatMap((id) => {
        const row = stored.get(keyOf(position, id));
        const isRedone =
          this.settings.retryErrors && row?.hasError && isFailed({ error: "", outcomes: row.outcomes ?? {} });
        return row && !isRedone ? [] : continuationUnit(this.db, this.ref, position, id);
      }),
    );
  }

  /** Hands the search the samples that it wanted. */
  async advance(): Promise<void> {
    const stored = this.readStored();
    const counts = this.wanted.map(({ position, ids }) =>
      tally(ids.map((id) => own(stored.get(keyOf(position, id))?.outcomes ?? {}, this.settings.outcome))),
    );
    try {
      this.take(this.steps.next(counts));
    } catch (error) {
      if (!(error instanceof TooFewKnownError)) throw error;
      this.ended = error;
    }
    if (this.ended && "search" in this.ended) await this.store(this.ended);
  }

  private take(next: IteratorResult<Draw<CutPosition>, BranchResult>): void {
    if (next.done) {
      this.ended = next.value;
      return;
    }
    const { stage, places, n } = next.value;
    this.stage = stage;
    this.wanted = places.map((position) => {
      const last = this.asked.get(cutId(position)) ?? 0;
      this.asked.set(cutId(position), last + n);
      return { position, ids: range(last + 1, last + n + 1).map((k) => `search${this.settings.attempt}-${k}`) };
    });
  }

  private readStored() {
    const rows = readContinuationKeys(this.db, this.ref).filter(({ branch }) => branch === this.ref.branch);
    return index(rows, (row) => keyOf(row, row.id));
  }

  /** A config's search replaces its earlier one of that outcome, since the two share samples. */
  private store({ search }: BranchResult) {
    const { study, state, branch: id } = this.ref;
    const byConfig = this.settings.attempt === CONFIG_ATTEMPT || undefined;
    return write(this.db, (writer) => {
      const kept = readSearches(this.db, this.ref).filter(
        (old) => !(byConfig && old.byConfig && old.outcome === search.outcome),
      );
      const searches = [...kept, { ...search, byConfig }];
      writer.study(study).put({ type: "branch", state, id, searches }, { merge: true });
    });
  }
}

function tally(values: (boolean | null | undefined)[]): SampleCounts {
  const known = values.filter((value) => typeof value === "boolean");
  return { positive: known.filter(Boolean).length, n: known.length, unknown: values.length - known.length };
}
