import { own } from "@/server/study/own";
import { UserError } from "@/server/study/user-error";
import { anthropicModel, geminiModel, openaiModel } from "./hosted/hosted-models";
import type { Model, Models } from "./model";
import type { ModelConfig } from "./model-config";
import { llamaCpp } from "./self-hosted/llama-cpp";
import { ollama } from "./self-hosted/ollama";
import { selfHostedModel } from "./self-hosted/self-hosted-model";
import { sglang } from "./self-hosted/sglang";
import { vllm } from "./self-hosted/vllm";

/** Each kind of server, by the name that a config uses. */
const servers: Partial<Record<ModelConfig["server"], (config: ModelConfig) => Model>> = {
  "llama.cpp": (config) => selfHostedModel(config, llamaCpp(config)),
  vllm: (config) => selfHostedModel(config, vllm(config)),
  sglang: (config) => selfHostedModel(config, sglang(config)),
  ollama: (config) => selfHostedModel(config, ollama(config)),
  openai: openaiModel,
  anthropic: anthropicModel,
  gemini: geminiModel,
};

export function createModels(configs: Record<string, ModelConfig>): Models {
  const made = new Map<string, Model>();
  return (name) => {
    const config = own(configs, name);
    const create = config && servers[config.server];
    if (!config || !create)
      throw new UserError(`The config has no model "${name}". It has: ${Object.keys(configs).join(", ") || "none"}.`);
    const model = made.get(name) ?? create(config);
    made.set(name, model);
    return model;
  };
}
