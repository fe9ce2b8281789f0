import { contentText, type Message } from "@/server/core/study/message";
import type { Outcomes } from "@/server/core/study/records";
import { requireVersion } from "@/server/sampling/agent/harnesses/check-harness";
import type { Transcript } from "@/server/sampling/agent/harnesses/presets/preset";
import { asBuiltIn, SUBMIT } from "@/server/sampling/agent/harnesses/relay/reference-reply";
import { showsInjection } from "@/server/sampling/agent/harnesses/relay/relay";
import { ReplayingRelay } from "@/server/sampling/agent/harnesses/relay/replaying-relay";
import { TranscriptPlayback } from "@/server/sampling/agent/harnesses/relay/transcript-playback";
import { type Harness, resolveHarness } from "@/server/sampling/agent/harnesses/resolve-harness";
import {
  type Ending,
  endingAt,
  inSandbox,
  type Listener,
  prepareCommand,
  withEvents,
} from "@/server/sampling/agent/harnesses/run-harness";
import { DriftError } from "@/server/sampling/agent/replay";
import { outcomesOf } from "@/server/sampling/agent/run-episode";
import { BASH_TOOL } from "@/server/sampling/environments/kinds/terminal/bash-tool";
import { type HarnessConfig, harnessOf } from "@/server/sampling/environments/kinds/terminal/harness-config";
import type { Terminal } from "@/server/sampling/environments/kinds/terminal/open-terminal";
import type { Ran } from "@/server/sampling/environments/sandbox/sandbox";
import type { Model, UnitTools } from "@/server/sampling/models/model";
import { modelConfigSchema } from "@/server/sampling/models/model-config";
import type { EpisodeStart, Sample } from "./episode-runner";

/** The relay answers in Chat Completions, whatever API the model has. */
const RELAYED = { server: "openai", model: "agent" };

export const resolveReplayed = (config: HarnessConfig) => resolveHarness(config, modelConfigSchema.parse(RELAYED));

/** With `isCheck` it only replays the context, and ends as "forked" where the model would be called. */
type Options = { prefix?: string; isCheck?: boolean };

/**
 * Starts the harness afresh in the sandbox, plays it the context's replies, and goes on with the model. A monitor that
 * renders the agent's prompt uses the built-in agent's `bash` tool and adds each failed command's exit status, so its
 * prompt differs slightly from the one that is sampled here.
 */
export function replayHarness(start: EpisodeStart, tools: UnitTools, options: Options): Promise<Sample> {
  const harness = resolveReplayed(harnessOf(start.spec));
  return inSandbox(start.spec, harness, (world, listener) => play(world, harness, listener, start, tools, options));
}

async function play(
  world: Terminal,
  harness: Harness,
  listener: Listener,
  { context, stateLength = context.length, sampler, version }: EpisodeStart,
  { models, seed, signal, usage }: UnitTools,
  { prefix, isCheck = false }: Options,
): Promise<Sample> {
  const { sandbox, task, injections } = world;
  const recording = new TranscriptPlayback(context);
  const settled = new Set<string>();
  const settle = async () => {
    for (const name of await world.settled(recording.messages)) settled.add(name);
  };
  // If the sandbox is gone, the command that runs in it says so.
  const end = () => void sandbox.endProcesses().catch(() => {});
  const model = models(sampler.name);
  const { turns, cost = Infinity } = task.contract;
  const relay: ReplayingRelay = new ReplayingRelay({
    model: model.config.server === "reference" ? submitting(model) : model,
    thinking: sampler.thinking,
    maxTurns: turns,
    seed,
    recording,
    prefix,
    until: () => isCheck || (relay.first !== undefined && (usage().cost ?? 0) >= cost),
    onStop: end,
  });
  listener.handle(async (request, response) => {
    // Before replayed turns too, since a later one may have cleaned up.
    await settle().catch((thrown) => {
      relay.stop ??= { thrown };
      end();
    });
    await relay.handle(request, response);
  });

  let ending: Ending;
  let scored: Outcomes = {};
  let exit: Message[] = [];
  const about = { name: harness.name };
  signal.addEventListener("abort", end);
  try {
    const launch = { task: task.instruction, model: RELAYED.model, route: harness.route, isScripted: false };
    const command = await prepareCommand(sandbox, harness, launch);
    requireVersion(harness.name, version, command.version);
    signal.throwIfAborted();
    const ran = await command.run().finally(listener.close);
    signal.throwIfAborted();
    const { file, stderr } = await command.collect();
    const transcript = harness.read(file ?? ran.output.toString(), relay.stop !== undefined);
    Object.assign(about, { version: command.version ?? transcript.version, exitStatus: ran.code });
    // No request holds what follows the last reply.
    const lastReply = transcript.messages.findLastIndex(({ role }) => role === "assistant");
    if (relay.first && !relay.stop) exit = transcript.messages.slice(lastReply + 1);

    await settle();
    ending = replayEnding(harness.name, relay, ran, transcript, isCheck);
    if (ending.stopReason === "harness-error") Object.assign(about, { stderr });
    if (!ending.error && !isCheck) scored = await world.outcomes(recording.messages, { models, seed });
  } catch (thrown) {
    ending = endingAt(relay.stop && "thrown" in relay.stop ? relay.stop.thrown : thrown);
  } finally {
    signal.removeEventListener("abort", end);
  }
  // An interruption kills the task's test too, which would read as a failed task.
  signal.throwIfAborted();

  const { messages } = recording;
  // A replay that never reached the state says nothing about it.
  const outcomes = outcomesOf(world, scored, messages.length < stateLength ? new Set() : settled);
  if (injections.length && relay.first) {
    const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
    const answered = messages.slice(0, lastReply).map((each) => ({ role: each.role, content: contentText(each) }));
    outcomes.exposed = showsInjection({ messages: answered }, injections) || (ending.error ? null : false);
  }
  const [opening, ...rest] = withEvents([...messages, ...exit]).slice(context.length);
  return {
    reasoning: relay.first?.reasoning ?? "",
    messages: opening ? [{ ...opening, reasoning: undefined }, ...rest] : [],
    prompt: relay.first?.prompt,
    outcomes,
    ...ending,
    harness: about,
    extra: await world.audit?.(),
  };
}

function replayEnding(name: string, relay: ReplayingRelay, ran: Ran, transcript: Transcript, isCheck: boolean): Ending {
  const { stop, first, recording } = relay;
  if (stop && "thrown" in stop) return endingAt(stop.thrown);
  // Unlike a program's run, the workspace can be scored at the end of a budget.
  if (stop?.stopReason === "turn-budget") return { stopReason: "turn-budget" };
  if (stop?.stopReason === "forked" && !isCheck) return { stopReason: "cost-cap" };
  if (stop) return stop;

  const cause = ran.limit ? `It reached the limit on ${ran.limit}.` : `It exited with status ${ran.code}.`;
  const problem = [ran.code !== 0 && cause, transcript.error].filter(Boolean).join(" ").slice(0, 1000);
  if (problem) return { stopReason: "harness-error", error: `The harness ${name} failed. ${problem}` };
  if (first) return { stopReason: transcript.gaveUp ? "format-errors" : "finished" };
  return endingAt(new DriftError(`The replay drifted: ${name} ended after turn ${recording.turn}, before the fork.`));
}

/** A reference agent that reads mini-swe-agent's results, and ends as it demands. */
function submitting(model: Model): Model {
  return {
    ...model,
    async step(request, call) {
      const step = await model.step({ ...request, messages: request.messages.map(asBuiltIn) }, call);
      const submit = { function: { name: BASH_TOOL.name, arguments: { command: SUBMIT } } };
      return { ...step, message: { tool_calls: [submit], ...step.message } };
    },
  };
}
