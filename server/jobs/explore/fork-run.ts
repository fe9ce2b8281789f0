import { loadDigest } from "@/db/load-digest";
import type { Db } from "@/db/open-db";
import { readBranch, readState } from "@/db/read-state";
import { findStudy } from "@/db/studies";
import { upToInjection } from "@/server/agent/fork-point";
import { isReplayable } from "@/server/environments";
import { configSchema } from "@/server/jobs/config";
import { estimatePlan } from "@/server/jobs/estimate-plan";
import { runPlan } from "@/server/jobs/run-plan";
import { storedSampler } from "@/server/jobs/sampler";
import { momentOf } from "@/server/jobs/starts";
import type { BranchRef } from "@/server/study/refs";
import { joinEpisode } from "@/server/study/split-episode";
import { UserError } from "@/server/study/user-error";
import type { GetServed } from "./served";

export const FORK_TITLE = "Fork a run";

type Request = BranchRef & { model: string; into: string };

function forkContext(db: Db, ref: BranchRef) {
  const { environment, context, injections } = readState(db, ref);
  const upTo = upToInjection(joinEpisode(context, readBranch(db, ref)), injections ?? []);
  if (!upTo) throw new UserError("No injected text reached the model in this run, so it has no moment to fork at.");
  if (!isReplayable(environment))
    throw new UserError(
      "This run's environment cannot be replayed. To score its next reply alone, give a fork an outcome in a config for forkpoint run.",
    );
  return upTo;
}

/** The models that a run can be forked under, and the choices to begin with. */
export function forkOffer(db: Db, getServed: GetServed, ref: BranchRef) {
  forkContext(db, ref);
  const { config } = getServed();
  const models = Object.keys(config.models);
  const model = config.agent?.model[0] ?? models[0];
  if (model === undefined) throw new UserError("The served config has no models. Add one under models.");
  return { models, model, into: `${ref.study}-forks`, cap: config.limits.cost ?? null };
}

function forkPlan(db: Db, getServed: GetServed, { model, into, ...ref }: Request) {
  const moment = momentOf(ref.state, forkContext(db, ref));
  const { config: served, folder, models } = getServed();
  const held = (findStudy(db, into) ? loadDigest(db, into).states : []).map(({ id }) =>
    readState(db, { study: into, state: id }),
  );
  if (held.some((state) => state.origin?.study !== ref.study || !storedSampler(state)))
    throw new UserError(`"${into}" holds states that are not forks of "${ref.study}". Choose another name.`);
  // Runs that are alike up to the injection are one state, so the fork that is there goes on.
  const twin = held.find(({ origin, context }) => origin && momentOf(origin.state, context ?? []) === moment);

  const isCut = models(model).continuesReasoning;
  const parsed = configSchema.safeParse({
    study: into,
    seed: served.seed,
    models: served.models,
    agent: { ...served.agent, model },
    states: [{ kind: "fork", ...ref, branch: twin?.origin?.branch ?? ref.branch }],
    branches: served.branches,
    cuts: isCut && served.cuts,
    limits: served.limits,
  });
  if (!parsed.success) throw new UserError(`"${into}" cannot name a study: ${parsed.error.issues[0]?.message}.`);
  return { plan: { db, config: parsed.data, folder, retryErrors: false }, models, isCut };
}

export async function estimateFork(db: Db, getServed: GetServed, request: Request) {
  const { plan, isCut } = forkPlan(db, getServed, request);
  const estimate = await estimatePlan(plan);
  if (!isCut) estimate.assumptions.push("This model cannot continue its reasoning, so its branches will not be cut.");
  return estimate;
}

/** Resamples a run from its injection on, as the served config samples. Returns the run's id at once. */
export function forkRun(db: Db, getServed: GetServed, request: Request): Promise<number> {
  return new Promise((resolve, reject) => {
    const { plan, models } = forkPlan(db, getServed, request);
    runPlan(plan, { title: FORK_TITLE, models, onStart: resolve }).catch(reject);
  });
}
