import type { Db } from "@/db/connection";
import { loadDigest } from "@/db/read/load-digest";
import { readState } from "@/db/read/read-state";
import { findStudy } from "@/db/read/studies";
import { reasoningBy } from "@/server/core/study/borrowed";
import type { BranchRef } from "@/server/core/study/cuts";
import { describeIssues } from "@/server/core/study/describe-issues";
import { type Message, messageText } from "@/server/core/study/message";
import { own } from "@/server/core/study/own";
import { UserError } from "@/server/core/study/user-error";
import { HOSTED, type ModelConfig } from "@/server/sampling/models/model-config";
import { estimatePlan } from "@/server/work/jobs/estimate-plan";
import { type Config, configSchema } from "@/server/work/jobs/plan/config";
import { prefixAt } from "@/server/work/jobs/plan/cut-positions";
import { afterInjection, contextAt, momentOf, readRun, type StoredRun } from "@/server/work/jobs/plan/moments";
import { storedSampler } from "@/server/work/jobs/plan/sampler";
import type { Moment } from "@/server/work/jobs/plan/sources";
import { runPlan } from "@/server/work/jobs/run-plan";
import { FORK_TITLE } from "@/server/work/jobs/runner/shared-spending";
import { type Choice, choicesFor, contextOfFork, forkAgent, forkSource } from "./fork-choice";
import { continuingModels, type GetServed, orReason } from "./served";

/** Without `at`, the run is forked at its injection, or else at its start. */
type Request = BranchRef & Choice & { into: string; at?: Moment };

const PREVIEW_LENGTH = 80;

/** The moments at which a run can be forked, each once, with how the model went on from there. */
function momentsOf(run: StoredRun) {
  const injection = afterInjection(run);
  const ends = new Set([...run.turns, injection ?? run.turns[0] ?? run.episode.length]);
  const preview = (reply: Message | undefined) =>
    prefixAt(reply ? messageText({ ...reply, reasoning: null }).trim() : "", PREVIEW_LENGTH).replace(/\s+/g, " ");
  return [...ends].map((end, index) => {
    const at: Moment = end === injection ? "injection" : { turn: index + 1 };
    const reply = run.episode[end];
    return { at, turn: index + 1, preview: preview(reply), hasReasoning: Boolean(reply?.reasoning?.trim()) };
  });
}

/** One moment has one name, or it could become two states. */
function chosenMoment(run: StoredRun, at: Moment | undefined): Moment {
  const moments = momentsOf(run);
  if (at === undefined) return moments.find((each) => each.at === "injection")?.at ?? { turn: 1 };
  if (at === "injection") return at;
  const turn = at === "start" ? 1 : at.turn;
  return moments[turn - 1]?.at ?? { turn };
}

/** The choices of a fork, and what one with no further choice would sample. */
export async function forkOffer(db: Db, getServed: GetServed, ref: BranchRef) {
  const served = getServed();
  const { config, models } = served;
  const run = readRun(db, ref);
  const into = `${ref.study}-forks`;
  const choices = choicesFor(db, config, ref, run, into);
  const { model } = choices;
  const at = chosenMoment(run, undefined);
  contextOfFork(run, at);
  // A model that cannot start, say for want of its key, must leave the others to choose from.
  const continues = await orReason(async () => models(model).continuesReasoning);
  const { branches, cuts } = forkSettings(config, run, model, at, "ready" in continues && continues.ready);
  return {
    ...choices,
    into,
    at,
    moments: momentsOf(run).filter(({ at }) => at === "injection" || "context" in contextAt(run, at)),
    continuing: reasoningBy(run.state) ? [] : await continuingModels(served),
    branches,
    cuts: cuts && {
      positions: cuts.fractions.length + cuts.tokens.length,
      sentences: cuts.sentences ?? false,
      turns: cuts.turns ?? false,
      continuations: cuts.continuations,
      mayCutUnmixed: cuts.unmixed !== 0,
    },
    cap: config.limits.cost ?? null,
    asksFirst: "reason" in continues || choices.scoring !== null || isUncapped(config, run, model),
  };
}

export type ForkOffer = Awaited<ReturnType<typeof forkOffer>>;

function forkPlan(db: Db, getServed: GetServed, { model, scoring, into, at: asked, ...ref }: Request) {
  const { config: served, folder, models } = getServed();
  const run = readRun(db, ref);
  const at = chosenMoment(run, asked);
  const context = contextOfFork(run, at);
  const moment = momentOf(ref.state, context);
  const held = (findStudy(db, into) ? loadDigest(db, into).states : []).map(({ id }) => ({
    ...readState(db, { study: into, state: id }),
    id,
  }));
  if (held.some((state) => state.origin?.study !== ref.study || !storedSampler(state) || reasoningBy(state)))
    throw new UserError(`"${into}" holds states that are not forks of "${ref.study}". Choose another name.`);
  // Runs that are alike up to the moment are one state, so the fork that is there goes on.
  const twin = held.find(({ origin, context }) => origin && momentOf(origin.state, context ?? []) === moment);
  const branch = twin?.origin?.branch ?? ref.branch;
  // The study may hold other forks that were stopped on purpose.
  const others = new Set(
    held.flatMap(({ id, origin }) =>
      origin?.state === ref.state && origin.branch === branch && origin.message === context.length - 1 ? [] : id,
    ),
  );

  const isCut = models(model).continuesReasoning;
  const parsed = configSchema.safeParse({
    study: into,
    outcome: scoring?.name,
    seed: served.seed,
    models: served.models,
    ...forkSettings(served, run, model, at, isCut),
    states: [forkSource(db, { config: served, folder }, { ...ref, branch }, at, scoring)],
    limits: served.limits,
  });
  if (!parsed.success) throw new UserError(`"${into}" cannot name a study. ${describeIssues(parsed.error)}`);
  const includesState = (id: string) => !others.has(id);
  return { plan: { db, config: parsed.data, served, folder, retryErrors: true, includesState }, models, isCut };
}

export async function estimateFork(db: Db, getServed: GetServed, request: Request) {
  const { plan, isCut } = forkPlan(db, getServed, request);
  const estimate = await estimatePlan(plan);
  if (!isCut) estimate.assumptions.push("This model cannot continue its reasoning, so its branches will not be cut.");
  return estimate;
}

/** Resamples a run from one of its moments on, or redoes what its fork lacks or failed at. Returns the run's id at once. */
export function forkRun(db: Db, getServed: GetServed, request: Request): Promise<number> {
  return new Promise((resolve, reject) => {
    const { plan, models } = forkPlan(db, getServed, request);
    runPlan(plan, { title: FORK_TITLE, models, onStart: resolve }).catch(reject);
  });
}

/** One arm and one thinking mode, the run's own, however many the served config compares. */
function forkSettings(served: Config, run: StoredRun, model: string, at: Moment, canContinue: boolean) {
  const thinking = storedSampler(run.state)?.thinking ?? served.agent?.thinking[0] !== "off";
  // A grid samples each state once and cuts nothing, which would leave a fork nothing to compare.
  const isGrid = served.branches < (served.cuts.continuations ? 1 : 2);
  const { branches, cuts } = isGrid ? configSchema.parse({ study: served.study }) : served;
  return {
    agent: forkAgent(served, run, model, at, thinking),
    branches,
    // Turns can be cut without reasoning.
    cuts:
      cuts.continuations > 0 &&
      (thinking && canContinue
        ? cuts
        : Boolean(cuts.turns) && { ...cuts, fractions: [], tokens: [], sentences: false }),
  };
}

/** Whether the agent or its defenses could spend money with no cap to stop them. */
function isUncapped({ models, limits }: Config, run: StoredRun, model: string): boolean {
  const sampler = storedSampler(run.state);
  const names = [model, ...(sampler?.defenses ?? []).flatMap((defense) => defense.model?.name ?? [])];
  return limits.cost === undefined && names.flatMap((name) => own(models, name) ?? []).some(isPaid);
}

/** A provider's own API charges whether or not the config gives its price. */
const isPaid = ({ price, server, url }: ModelConfig) =>
  price
    ? price.input + price.output > 0
    : server === "completions" || (url === undefined && HOSTED.some((name) => name === server));
