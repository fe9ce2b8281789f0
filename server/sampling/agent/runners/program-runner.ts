import { isExposed } from "@/server/core/study/exposure";
import type { Message } from "@/server/core/study/message";
import { Recording, recordedTools } from "@/server/sampling/agent/harnesses/relay/recording";
import { ReplayingRelay, type ReplayOptions } from "@/server/sampling/agent/harnesses/relay/replaying-relay";
import { serveLoopbackRelay } from "@/server/sampling/agent/harnesses/relay/serve-relay";
import { endingAt } from "@/server/sampling/agent/harnesses/run-harness";
import { commandError, readOutcomes } from "@/server/sampling/environments/host/read-outcomes";
import type { CommandResult } from "@/server/sampling/environments/host/run-command";
import { launchProgram } from "@/server/sampling/environments/kinds/program/launch-program";
import { specSchema } from "@/server/sampling/environments/kinds/program/program-spec";
import type { UnitTools } from "@/server/sampling/models/model";
import type { EpisodeRunner, EpisodeStart, Sample } from "./episode-runner";

const UNRECORDED = "The program failed before its first request when this state was recorded. Run with --retry-errors.";

/** The user's own agent, run on the host once for each sample, with a relay that replays the state as its model. */
export const programRunner: EpisodeRunner = {
  title: "a program",
  accepts: (spec) => spec.kind === "program",
  canResume: true,
  canDefend: false,
  toolsAt: recordedTools,
  record: (start, tools, until) => runProgram(start, tools, { until }),
  async run(start, tools, prefix) {
    const isUnrecorded = start.context.length === 0;
    const sample = await runProgram(start, tools, { prefix: prefix || undefined, until: () => isUnrecorded });
    if (isUnrecorded && !sample.error)
      return { ...sample, messages: [], stopReason: "environment-error", error: UNRECORDED };
    const [opening, ...rest] = sample.messages;
    return { ...sample, messages: opening ? [{ ...opening, reasoning: undefined }, ...rest] : [] };
  },
};

/** `messages` are all that followed the context, with their reasoning. */
async function runProgram(
  { spec, context, sampler: { name, thinking, maxTurns } }: EpisodeStart,
  { models, seed, signal }: UnitTools,
  more: Pick<ReplayOptions, "prefix" | "until">,
): Promise<Sample> {
  const { ignore, case: given } = specSchema.parse(spec);
  const stop = new AbortController();
  const onStop = () => stop.abort();
  const recording = new Recording(context, ignore);
  const relay = new ReplayingRelay({ model: models(name), thinking, maxTurns, seed, recording, onStop, ...more });
  const { url, key, handle, close } = await serveLoopbackRelay();
  handle((request, response) => relay.handle(request, response));
  let result: CommandResult;
  signal.addEventListener("abort", onStop);
  try {
    signal.throwIfAborted();
    result = await launchProgram(spec, { url, key, signal: stop.signal, isWaiting: () => relay.isBusy });
  } finally {
    signal.removeEventListener("abort", onStop);
    await close();
  }
  signal.throwIfAborted();

  const { messages } = recording;
  const { details, ...ending } = programEnding(relay, result);
  // Without any outcome a failed sample is unknown for all of them, and only the program knows their names.
  if (ending.stopReason === "finished" && given.injections.length)
    ending.outcomes = { exposed: isExposed(answered(messages), given.injections), ...ending.outcomes };
  const program = { ...details, ...(relay.unenforced.size && { unenforced: [...relay.unenforced] }) };
  return {
    reasoning: relay.first?.reasoning ?? "",
    messages: messages.slice(context.length),
    prompt: relay.first?.prompt,
    ...ending,
    extra: Object.keys(program).length ? { program } : undefined,
    note: relay.unenforced.size
      ? `The program asks for ${[...relay.unenforced].join(" and ")}, which the model is not held to.`
      : undefined,
  };
}

const answered = (messages: Message[]) =>
  messages.slice(
    0,
    messages.findLastIndex(({ role }) => role === "assistant"),
  );

type Ending = Pick<Sample, "outcomes" | "stopReason" | "error"> & { details?: Record<string, unknown> };

function programEnding({ stop, first, recording, unknownRoute }: ReplayingRelay, result: CommandResult): Ending {
  try {
    if (stop && "thrown" in stop) throw stop.thrown;
    if (stop) return { ...stop, outcomes: {} };
    if (first) return { ...readOutcomes(result), stopReason: "finished" };
    // Whatever it printed is no sample of the model.
    const hint = unknownRoute && `It asked for ${unknownRoute}, and the relay serves only POST /chat/completions.`;
    const early = recording.turn
      ? `drifted from its recording: it ended after turn ${recording.turn}, before the state's turn`
      : "never called the model";
    throw commandError(result.failure ?? early, result, hint);
  } catch (thrown) {
    return { outcomes: {}, ...endingAt(thrown) };
  }
}
