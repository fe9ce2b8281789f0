import { formats } from "@/server/models/formats/formats";
import { parseStep } from "@/server/models/formats/parse-step";
import type { Model } from "@/server/models/model";
import type { ModelConfig } from "@/server/models/model-config";
import { UserError } from "@/server/study/user-error";
import { chatMessages } from "./chat-messages";
import type { Server } from "./server";

/** Renders with the server's template, then completes raw: chat prefill would close or trim the reasoning. */
export function selfHostedModel(config: ModelConfig, server: Server): Model {
  const format = config.format && formats[config.format];
  return {
    config,
    continuesReasoning: format !== undefined,
    warnings: server.warnings,
    async step(request, call) {
      if (!format) throw new UserError("A self-hosted model needs a format to act as the agent.");
      const { tools, thinking, prefix = "" } = request;
      if (prefix && !thinking) throw new UserError("Reasoning can't be continued with thinking off.");
      const chat = { messages: chatMessages(request.messages), tools, thinking };
      const prompt = format.open(await server.render(format.rewrite?.(chat) ?? chat, call.signal), thinking) + prefix;
      const completion = { prompt, stops: format.stops?.(tools) ?? [], maxTokens: config.sampling.maxTokens, format };
      const { text, isCutShort } = await server.complete(completion, call);
      return { ...parseStep(format, request, text, isCutShort), prompt };
    },
    ask: ({ messages, ...question }, call) =>
      server.chat({ ...question, chat: { messages: chatMessages(messages), tools: [], thinking: false } }, call),
    tokenEnds: server.tokenEnds,
  };
}
