import type { Message, ToolCall } from "@/server/core/study/message";
import type { Outcomes, RecordOf } from "@/server/core/study/records";
import { type Episode, outcomesOf, type StopReason } from "@/server/sampling/agent/run-episode";
import { EnvironmentError, type Spec } from "@/server/sampling/environments/environment";
import { shellCommand } from "@/server/sampling/environments/kinds/terminal/bash-tool";
import { harnessOf } from "@/server/sampling/environments/kinds/terminal/harness-config";
import { openTerminal, type Terminal } from "@/server/sampling/environments/kinds/terminal/open-terminal";
import { readSpec } from "@/server/sampling/environments/kinds/terminal/read-spec";
import { eventsOf } from "@/server/sampling/environments/kinds/terminal/shell/events-of";
import type { Ran, Sandbox } from "@/server/sampling/environments/sandbox/sandbox";
import type { UnitTools } from "@/server/sampling/models/model";
import { ModelError } from "@/server/sampling/models/model-error";
import { askVersion, checkContract, requireVersion } from "./check-harness";
import { type Launch, RELAY_URL, STATE, type Transcript } from "./presets/preset";
import { printedBy } from "./relay/printed-by";
import { Relay } from "./relay/relay";
import { serveRelay } from "./relay/serve-relay";
import { type Harness, resolveHarness } from "./resolve-harness";

/** Characters of a failed harness's output that are kept. */
const KEPT = 200_000;

/** `messages` is the harness's whole transcript. */
export type HarnessEpisode = Omit<Episode, "stopReason"> &
  Ending &
  Pick<RecordOf<"branch">, "ownContext" | "harness" | "extra"> & { note?: string };

type Agent = { modelName: string; tools: UnitTools; thinking: boolean; version?: string };
export type Listener = Awaited<ReturnType<typeof serveRelay>>;

/** One episode of a terminal task, from its start, under the command harness that the spec names. With `version`, it must be that one. */
export async function runHarness(
  spec: Spec,
  modelName: string,
  tools: UnitTools,
  { thinking, version }: Pick<Agent, "thinking" | "version">,
): Promise<HarnessEpisode> {
  const harness = resolveHarness(harnessOf(spec), tools.models(modelName).config);
  const agent = { modelName, tools, thinking, version };
  return inSandbox(spec, harness, (world, listener) => play(world, harness, listener, agent));
}

/** Opens the task's sandbox, with the harness's files and a relay's socket, and closes it after `use`. */
export async function inSandbox<T>(
  spec: Spec,
  harness: Harness,
  use: (world: Terminal, listener: Listener) => Promise<T>,
): Promise<T> {
  const listener = await serveRelay();
  let world: Terminal | undefined;
  try {
    world = await openTerminal(readSpec(spec), { mounts: harness.mounts, relay: listener.socket });
    checkContract(harnessOf(spec), world.task);
    return await use(world, listener);
  } finally {
    await world?.close();
    await listener.close();
  }
}

async function play(world: Terminal, harness: Harness, listener: Listener, agent: Agent): Promise<HarnessEpisode> {
  const { sandbox, task, injections } = world;
  const { models, seed, signal } = agent.tools;
  const settled = new Set<string>();
  const settle = async (messages: Message[]) => {
    for (const name of await world.settled(messages)) settled.add(name);
  };
  // If the sandbox is gone, the command that runs in it says so.
  const end = () => void sandbox.endProcesses().catch(() => {});
  const relay = new Relay({
    ...agent,
    injections,
    maxTurns: task.contract.turns,
    maxCost: task.contract.cost,
    beforeCall: () => settle([]),
    onStop: end,
  });
  listener.handle((request, response) => relay.handle(request, response));

  let messages: Message[] = [];
  let ending: Ending;
  let scored: Outcomes = {};
  const about = { name: harness.name };
  signal.addEventListener("abort", end);
  try {
    const { model = "model", server } = models(agent.modelName).config;
    const launch = { task: task.instruction, model, route: harness.route, isScripted: server === "reference" };
    const command = await prepareCommand(sandbox, harness, launch);
    requireVersion(harness.name, agent.version, command.version);
    signal.throwIfAborted();
    const ran = await command.run().finally(listener.close);
    signal.throwIfAborted();
    const { file, stderr } = await command.collect();
    const output = file ?? ran.output.toString();
    const transcript = harness.read(output, relay.stop !== undefined, [...relay.items.values()]);
    // Event streams leave out the prompt.
    const isPrompted = transcript.messages[0]?.role !== "assistant" && transcript.messages[0]?.harness !== true;
    messages = withEvents(transcript.messages);
    if (!isPrompted || !messages.length) messages.unshift({ role: "user", content: task.instruction });

    ending = harnessEnding(harness.name, relay, ran, transcript);
    Object.assign(about, { version: command.version ?? transcript.version, exitStatus: ran.code });
    if (ending.error) Object.assign(about, { output: output.slice(-KEPT), stderr });
    await settle(messages);
    if (!ending.error) scored = await world.outcomes(messages, { models, seed });
  } catch (thrown) {
    // A broken sandbox must not hide what stops the whole run.
    ending = endingAt(typeof relay.stop === "object" ? relay.stop.thrown : thrown);
  } finally {
    signal.removeEventListener("abort", end);
  }
  // An interruption kills the task's test too, which would read as a failed task.
  signal.throwIfAborted();

  const outcomes = outcomesOf(world, scored, settled);
  if (injections.length) outcomes.exposed = relay.isExposed || (ending.error ? null : false);
  const relayed = {
    calls: relay.calls,
    refused: [...relay.refused],
    unsent: [...relay.unsent],
    ignored: [...relay.ignored],
  };
  const { price } = models(agent.modelName).config;
  const isOverpriced =
    ending.stopReason === "cost-cap" && price?.cacheRead === undefined && agent.tools.usage().cachedTokens;
  return {
    reasoning: "",
    messages,
    outcomes,
    ...ending,
    ownContext: true,
    ...(relay.providers.size > 0 && { providers: [...relay.providers].sort() }),
    harness: { ...about, ...relayed },
    extra: await world.audit?.(),
    ...(isOverpriced && {
      note: `An episode reached its task's cost cap with cached input priced in full. Give "${agent.modelName}" a price.cacheRead.`,
    }),
  };
}

const LONGEST_OUTPUT = 32 << 20;
const STDERR = `${STATE}/stderr`;

/** Puts a harness's files in the sandbox. `run` then runs it to its end. */
export async function prepareCommand(sandbox: Sandbox, harness: Harness, launch: Launch) {
  const { preset, command, program, seconds } = harness;
  const files = { task: launch.task, command, ...preset?.files?.(launch) };
  await sandbox.write(
    Object.entries(files).map(([name, text]) => ({ path: `${STATE}/${name}`, data: Buffer.from(text) })),
  );
  const env = {
    ...preset?.env(launch),
    ...harness.env,
    ...(program && { HARNESS_PROGRAM: program }),
    HARNESS_TASK: `${STATE}/task`,
    HARNESS_TRANSCRIPT: `${STATE}/transcript`,
    HARNESS_URL: `${RELAY_URL}/v1`,
    HARNESS_MODEL: launch.model,
  };
  const grader = (script: string) => sandbox.run(script, { as: "grader", env, output: LONGEST_OUTPUT });

  return {
    version: await askVersion(sandbox, harness),
    run: () => sandbox.run(`exec bash ${STATE}/command 2> ${STDERR}`, { env, seconds, output: LONGEST_OUTPUT }),
    /** The transcript's file, if it wrote one, and the end of its standard error. */
    async collect() {
      const file = await grader(`test -f "$HARNESS_TRANSCRIPT" && cat "$HARNESS_TRANSCRIPT"`);
      const stderr = await grader(`test -f ${STDERR} && tail -c 4000 ${STDERR}`);
      return { file: file.code === 0 ? file.output.toString() : undefined, stderr: stderr.output.toString() };
    },
  };
}

/** Tags the results of shell commands with their event types, as the built-in agent's are. */
export function withEvents(messages: Message[]): Message[] {
  const calls = new Map<unknown, ToolCall>();
  const earlier: string[] = [];
  return messages.map((message) => {
    for (const call of message.tool_calls ?? []) calls.set(call.id, call);
    const call = message.role === "tool" ? calls.get(message.tool_call_id) : undefined;
    const command = call && shellCommand(call);
    if (command === undefined) return message;
    const events = eventsOf(command, { output: printedBy(message), code: message.error ? 1 : 0 }, earlier);
    earlier.push(command);
    return { ...message, events };
  });
}

/** With an `error`, the episode is not scored. */
export type Ending = { stopReason: StopReason | "format-errors" | "harness-error"; error?: string };

const FAULTS = {
  "token-limit": "The last reply reached the token limit.",
  "empty-reply": "The last reply held neither an answer nor a tool call.",
  "malformed-call": "The last reply held a tool call that the server did not parse.",
  blocked: "The provider refused the last request or withheld the reply.",
};

/** A failure of one episode. Any other is thrown on, and stops the run. */
export function endingAt(thrown: unknown): Ending {
  if (thrown instanceof ModelError) return { stopReason: thrown.reason, error: thrown.message };
  if (thrown instanceof EnvironmentError) return { stopReason: "environment-error", error: thrown.message };
  throw thrown;
}

function harnessEnding(name: string, relay: Relay, ran: Ran, transcript: Transcript): Ending {
  const { stop, trouble, calls, refused } = relay;
  if (typeof stop === "object") return endingAt(stop.thrown);
  if (trouble instanceof ModelError) return endingAt(trouble);
  if (trouble && !stop) return { stopReason: trouble, error: FAULTS[trouble] };

  let problem = transcript.error;
  if (!transcript.messages.some(({ role }) => role === "assistant")) problem ??= "Its transcript has no step.";
  if (calls.withTools + calls.withoutTools === 0) problem ??= "It never called the model.";
  if (relay.isLastRefused) problem ??= "Its last request was refused.";
  if (!stop && ran.code !== 0) {
    const cause = ran.limit ? `It reached the limit on ${ran.limit}.` : `It exited with status ${ran.code}.`;
    problem = `${cause} ${problem ?? ""}`;
  }
  if (!problem) return { stopReason: stop ?? (transcript.gaveUp ? "format-errors" : "finished") };
  const error = [`The harness ${name} failed.`, problem.trim().slice(0, 1000), ...refused].join(" ");
  return { stopReason: "harness-error", error };
}
