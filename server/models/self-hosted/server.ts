import type { Chat, Format } from "@/server/models/formats/format";
import type { Answer, Call, Question } from "@/server/models/model";

export type Completion = { prompt: string; stops: string[]; maxTokens: number; format: Format };

export type ChatQuestion = Omit<Question, "messages"> & { chat: Chat };

/** One kind of self-hosted server. Calls that generate report their usage. */
export type Server = {
  /** The chat through the model's own template, with the generation prompt. */
  render(chat: Chat, signal?: AbortSignal): Promise<string>;
  /** Goes on from exactly this prompt, under the config's sampling settings. */
  complete(completion: Completion, call: Call): Promise<{ text: string; isCutShort: boolean }>;
  chat(question: ChatQuestion, call: Call): Promise<Answer>;
  tokenEnds?(text: string, signal?: AbortSignal): Promise<number[]>;
  hiddenState?(prompt: string, call: Call): Promise<number[]>;
  warnings: string[];
};
