import type { Template } from "@huggingface/jinja";
import type { Tokenizer } from "@huggingface/tokenizers";
import { parseArguments } from "@/server/core/study/message";
import { UserError } from "@/server/core/study/user-error";
import type { Chat } from "@/server/sampling/models/formats/format";
import type { ModelConfig } from "@/server/sampling/models/model-config";
import { ModelError } from "@/server/sampling/models/model-error";
import { templateFilesOf } from "@/server/sampling/models/templates/template-files";
import { chatBody } from "./openai-dialect";

const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** A model's chat template and tokenizer, run in this process. The libraries are loaded when they are first needed. */
export function localTemplate(config: ModelConfig) {
  const files = templateFilesOf(config);
  const { source, toolSource = source, settings } = files;
  const variables: Record<string, unknown> = { ...files.specialTokens, ...config.templateArgs };
  const reads = (name: string) => `${source} ${toolSource}`.split(/\W+/).includes(name);
  // Jinja writes nothing for a variable that is not set, and turns would run into each other.
  const unset = ["bos_token", "eos_token"].find((name) => reads(name) && variables[name] === undefined);
  if (unset)
    throw new UserError(
      `The template ${config.template} needs ${unset}. Put the model's tokenizer_config.json beside it, or set templateArgs.${unset}.`,
    );

  const parsed = new Map<string, Template>();
  async function parse(text: string): Promise<Template> {
    const { Template } = await import("@huggingface/jinja");
    try {
      const template = parsed.get(text) ?? new Template(text);
      parsed.set(text, template);
      return template;
    } catch (error) {
      throw new UserError(`The template ${config.template} cannot be read: ${messageOf(error)}`);
    }
  }

  let tokenizer: Promise<Tokenizer> | undefined;
  async function loadTokenizer(): Promise<Tokenizer> {
    const { Tokenizer } = await import("@huggingface/tokenizers");
    try {
      return new Tokenizer(JSON.parse(String(files.tokenizer)), settings);
    } catch (error) {
      throw new UserError(`The tokenizer.json of ${config.template} cannot be read: ${messageOf(error)}`);
    }
  }

  return {
    bos: String(variables.bos_token ?? ""),
    unreadArgs: Object.keys(config.templateArgs ?? {}).filter((name) => !reads(name)),

    async render(chat: Chat): Promise<string> {
      const { messages, tools, chat_template_kwargs } = chatBody(config, chat);
      const template = await parse(tools ? toolSource : source);
      // Templates take a call's arguments as an object, and tell an absent key from an empty one.
      const turns = messages.map(({ tool_calls, ...message }) => ({
        ...message,
        tool_calls: tool_calls?.map(({ function: { name, arguments: text }, ...call }) => ({
          ...call,
          function: { name, arguments: parseArguments(text) ?? text },
        })),
      }));
      const given = { ...variables, ...chat_template_kwargs, messages: turns, tools, add_generation_prompt: true };
      try {
        return template.render(JSON.parse(JSON.stringify(given)));
      } catch (error) {
        const reason = messageOf(error);
        throw new ModelError(`The template ${config.template} refuses this chat (${reason}).`, "server-error", reason);
      }
    },

    async tokenId(token: string): Promise<number | undefined> {
      if (!files.tokenizer) return undefined;
      tokenizer ??= loadTokenizer();
      return (await tokenizer).token_to_id(token);
    },

    /** The names of a text's tokens. Absent without a tokenizer. */
    tokenize:
      files.tokenizer &&
      (async (text: string): Promise<string[]> => {
        tokenizer ??= loadTokenizer();
        return (await tokenizer).tokenize(text, { add_special_tokens: false });
      }),
  };
}
