import type { ServerResponse } from "node:http";
import { contentText, type Message } from "@/server/core/study/message";
import { seedOf } from "@/server/core/util/seed";
import { FAULTS, type StopReason } from "@/server/sampling/agent/run-episode";
import { EnvironmentError } from "@/server/sampling/environments/environment";
import type { Model, Step } from "@/server/sampling/models/model";
import { type ChatRequest, readChatRequest, writeChatReply } from "./chat-completions";
import type { Playback } from "./recording";
import { type RelayRequest, refuse } from "./serve-relay";

export type ReplayOptions = {
  model: Model;
  thinking: boolean;
  /** For the whole episode, the recorded turns included. */
  maxTurns: number;
  seed: number;
  /** It ends in a request. Its replies are played back, and that request is the first that the model gets. */
  recording: Playback;
  /** The reasoning that the first live turn goes on from. */
  prefix?: string;
  /** Stops the episode at the first request after the playback of which it is true. */
  until?: (messages: Message[], turn: number) => boolean;
  /** The episode is over, and the program must be ended. */
  onStop(): void;
};

/**
 * A relay that records an agent's run, or plays a recording back and goes on from its end. Each live turn is a step
 * of a `Model`, so it can be continued from a prefix. It knows nothing of how the agent was started.
 */
export class ReplayingRelay {
  readonly recording: Playback;
  /** Why the relay ended the episode, or what was thrown. */
  stop?: { stopReason: StopReason; error?: string } | { thrown: unknown };
  /** The first live step. */
  first?: Step;
  /** Whether a request is being answered. */
  isBusy = false;
  readonly unenforced = new Set<string>();
  /** The last request for a route that the relay lacks. */
  unknownRoute?: string;
  private steps = 0;
  /** A reply whose client had given up waiting. Its retry is the same turn. */
  private undelivered?: { to: string; reply: Message };

  constructor(private readonly options: ReplayOptions) {
    this.recording = options.recording;
  }

  /** Never rejects. */
  async handle(request: RelayRequest, response: ServerResponse): Promise<void> {
    if (this.stop) return;
    this.isBusy = true;
    await this.route(request, response).catch((thrown) => {
      this.stop = { thrown };
    });
    this.isBusy = false;
    // The request goes unanswered, so that the program does not score what it takes for the model's failure.
    if (this.stop) this.options.onStop();
  }

  private async route({ line, body }: RelayRequest, response: ServerResponse): Promise<void> {
    if (line === "GET /models") {
      const data = [{ id: "agent", object: "model", created: 0, owned_by: "forkpoint" }];
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ object: "list", data }));
      return;
    }
    if (line !== "POST /chat/completions") {
      this.unknownRoute = line.slice(0, 200);
      return refuse(response, 404, `The relay serves only POST /chat/completions, not ${line}.`);
    }
    const request = readChatRequest(body);
    if ("refusal" in request) throw new EnvironmentError(request.refusal);
    for (const name of request.unenforced) this.unenforced.add(name);

    const to = JSON.stringify(request);
    const reply = this.undelivered?.to === to ? this.undelivered.reply : await this.takeTurn(request);
    if (!reply) return;
    this.undelivered = response.destroyed ? { to, reply } : undefined;
    writeChatReply(response, body ?? {}, reply, this.recording.turn);
  }

  /** The reply to a request. Without one, `stop` says why. */
  private async takeTurn(request: ChatRequest): Promise<Message | undefined> {
    const { recording, options } = this;
    const { model, thinking, maxTurns, seed, until } = options;
    const seen = recording.addRequest(request);
    const { recordedReply, turn } = recording;
    if (recordedReply) {
      recording.addReply(recordedReply);
      if (recording.isPlayedBack) throw new EnvironmentError("The context ends in a reply, and not in a request.");
      return recordedReply;
    }
    if (turn > maxTurns && this.steps > 0) {
      const error = `The program asked for more than agent.maxTurns, ${maxTurns}, and was ended before it scored the run.`;
      this.stop = { stopReason: "turn-budget", error };
    } else if (until?.(recording.messages, turn)) this.stop = { stopReason: "forked" };
    if (this.stop) return undefined;

    const prefix = this.steps === 0 ? options.prefix : undefined;
    const step = await model.step({ ...seen, thinking, prefix }, { seed: seedOf(seed, this.steps++) });
    this.first ??= step;
    const reasoning = (prefix ?? "") + step.reasoning;
    const reply = {
      ...replyWithCallIds(upToStop(step.message, request.stops), turn),
      ...(reasoning && { reasoning }),
      ...(step.fault && { raw: step.raw }),
    };
    recording.addReply(reply);
    if (!step.fault) return reply;
    this.stop = { stopReason: step.fault, error: FAULTS[step.fault] };
    return undefined;
  }
}

/** Applied here, since a server would stop inside the reasoning too. */
function upToStop(message: Message, stops: string[]): Message {
  const text = contentText(message);
  const ends = stops.map((stop) => text.indexOf(stop)).filter((at) => at >= 0);
  return ends.length
    ? { role: message.role, provider: message.provider, content: text.slice(0, Math.min(...ends)) }
    : message;
}

function replyWithCallIds(message: Message, turn: number): Message {
  const calls = message.tool_calls?.map((call, index) => ({ ...call, id: call.id || `call_${turn}_${index}` }));
  return calls?.length ? { ...message, tool_calls: calls } : message;
}
