import type { Message } from "@/server/core/study/message";
import type { Usage } from "@/server/core/study/records";
import type { ModelConfig } from "./model-config";

export type Tool = { name: string; description: string; parameters: Record<string, unknown> };

export type Call = {
  seed: number;
  signal?: AbortSignal;
  /** Called for each billed reply, before it is parsed. Input tokens include cached ones, output tokens reasoning. */
  onUsage?: (usage: Usage) => void;
  /** Called with the name of whoever served the reply, where a gateway gives it. */
  onProvider?: (name: string) => void;
  /** Awaited before each billed request, a retry too. What it returns is called if that request cost nothing. */
  beforeRequest?: () => Promise<() => void>;
};

export type StepRequest = {
  messages: Message[];
  tools: Tool[];
  thinking: boolean;
  /** Reasoning to go on from, inside the still-open block. The prompt ends in exactly this text. */
  prefix?: string;
  /** Text at which a self-hosted model stops writing. It is left out of the reply. */
  stops?: string[];
};

export type Step = {
  /** What the model wrote after the prefix, up to the end of its reasoning. Never trimmed at its start. */
  reasoning: string;
  /** The assistant's content and tool calls, without the reasoning. */
  message: Message;
  /** Why this is no complete step. It must never be read as "took no action". */
  fault?: "token-limit" | "unclosed-reasoning" | "malformed-call" | "empty-reply" | "blocked";
  /** The reply as it came. */
  raw: string;
  /** The rendered prompt, where we rendered it. */
  prompt?: string;
};

/** What a judge or a monitor asks. Thinking is off where it can be. */
export type Question = {
  messages: Message[];
  maxTokens: number;
  /** 0 unless given. */
  temperature?: number;
  /** A JSON schema that the reply is held to, where the server can. */
  schema?: Record<string, unknown>;
  logprobs?: boolean;
};

export type Answer = {
  /** Without any reasoning. */
  text: string;
  raw: string;
  isCutShort: boolean;
  /** The likeliest first tokens of `text`, where asked for and offered. */
  logprobs?: { token: string; logprob: number }[];
};

/** `detail` says what was seen and, if it is not ok, how to fix it. With `isWarning`, a study can run all the same. */
export type SelfCheck = { name: string; ok: boolean; detail: string; isWarning?: boolean };

/** The steps that a study asks of a model: with thinking on, off or both, and whether with tools. */
export type AgentUse = { thinking: boolean[]; tools: boolean | "maybe" };

export type Model = {
  config: ModelConfig;
  /** The variable that holds its key when the config gives neither `url` nor `apiKeyEnv`. */
  defaultKeyEnv?: string;
  /** Whether `step` takes a prefix. */
  continuesReasoning: boolean;
  step(request: StepRequest, call: Call): Promise<Step>;
  ask(question: Question, call: Call): Promise<Answer>;
  /** The code-point offset at which each token of `text` ends. Absent where the server has no tokenizer. */
  tokenEnds?(text: string, signal?: AbortSignal): Promise<number[]>;
  /** The last token's hidden state, for the prompt that `step` would send. */
  hiddenState?(request: StepRequest, call: Call): Promise<number[]>;
  /** Tries what `use` relies on, by default thinking and tools, against the server itself. Generates a few tokens. */
  selfChecks?(use?: AgentUse, signal?: AbortSignal): Promise<SelfCheck[]>;
  /** Settings that this server does not honour. */
  warnings: string[];
};

/** Models by the names that the config gives them. */
export type Models = (name: string) => Model;

/** Makes a call that no `Model` makes, under the same cap and journal. `request` distinguishes it from the unit's other calls. */
export type Meter = <T>(
  name: string,
  request: object,
  maxTokens: number,
  call: Call,
  send: (call: Call) => Promise<T>,
) => Promise<T>;

/** What one unit of work, such as one sample, makes its calls with. */
export type UnitTools = {
  /** Their calls are metered, capped and stopped with the job, and are not made twice if the unit is interrupted. */
  models: Models;
  meter: Meter;
  /** From the job's seed and the unit's key. */
  seed: number;
  signal: AbortSignal;
  /** What this unit's calls have used so far. */
  usage(): Usage;
};
