import { UserError } from "@/server/core/study/user-error";
import { asObject } from "@/server/core/util/fields";
import { createModels } from "@/server/sampling/create-models";
import { BUILT_IN } from "@/server/sampling/environments/kinds/terminal/terminal-cells";
import { keyOf } from "@/server/sampling/models/call-server";
import type { AgentUse } from "@/server/sampling/models/model";
import { isBilled, type ModelConfig } from "@/server/sampling/models/model-config";
import type { Config } from "@/server/work/jobs/plan/config";
import { attempt, type Check, type Finding } from "./check";

/** Long enough for a server to load its model. */
const PATIENCE_SECONDS = 120;
/** Kinds of state that may bring tools which the config does not list. */
const MAY_BRING_TOOLS = ["fork", "program"];
/** Kinds of state that need not have tools. */
const MAY_LACK_TOOLS = ["prompt", ...MAY_BRING_TOOLS];

export const checkModels: Check = async function* ({ config }) {
  if (!config) return;
  for (const [name, settings] of Object.entries(config.models)) {
    const subject = `model ${name}`;
    try {
      const timeout = Math.min(settings.timeout, PATIENCE_SECONDS);
      yield* checkModel(subject, { ...settings, retries: 0, timeout }, useOf(config, name));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      yield { subject, name: "usable", status: "failed", detail: error.message };
    }
  }
};

/** The steps that the config asks of a model. Undefined if it only answers questions, or serves a harness. */
function useOf({ agent, states, monitors, judges, tags, models }: Config, name: string): AgentUse | undefined {
  if (agent?.model.includes(name)) {
    const stepped = states.map(asObject).filter(({ harness }) => !Array.isArray(harness) || harness.includes(BUILT_IN));
    if (states.length && stepped.length === 0) return undefined;
    const tools = stepped.some(({ kind, tools }) =>
      MAY_LACK_TOOLS.includes(`${kind}`) ? Array.isArray(tools) && tools.length > 0 : true,
    );
    const maybe = stepped.some(({ kind }) => MAY_BRING_TOOLS.includes(`${kind}`)) && "maybe";
    return { thinking: agent.thinking.map((mode) => mode === "on"), tools: tools || states.length === 0 || maybe };
  }
  if (agent || !models[name]?.format) return undefined;
  // With no agent, a lookahead monitor may step it, or the dashboard if the config holds only models.
  const kinds = Object.values(monitors).map((monitor) => asObject(monitor).kind);
  const mayStep = kinds.includes("lookahead") || (!judges && !tags && kinds.length === 0);
  return mayStep ? { thinking: [true], tools: true } : undefined;
}

async function* checkModel(subject: string, config: ModelConfig, use?: AgentUse): AsyncIterable<Finding> {
  const model = createModels({ model: config })("model");
  const isHosted = isBilled(config.server);

  const key = await attempt(subject, "key", () => {
    const apiKeyEnv = config.apiKeyEnv ?? (config.url ? undefined : model.defaultKeyEnv);
    return keyOf({ config: { ...config, apiKeyEnv }, defaultUrl: "" })
      ? `${apiKeyEnv} is set.`
      : "None is sent. If the server needs one, name its variable in apiKeyEnv.";
  });
  yield key;
  if (key.status === "failed") return;

  const reach = await attempt(subject, "answers", async () => {
    const started = performance.now();
    await model.ask({ messages: [{ role: "user", content: "Say OK." }], maxTokens: isHosted ? 16 : 1 }, { seed: 0 });
    const seconds = ((performance.now() - started) / 1000).toFixed(1);
    return `In ${seconds} s.${isHosted ? " This was one call of at most 16 output tokens, which the provider bills." : ""}`;
  });
  if (reach.status === "failed") {
    yield { ...reach, detail: `${reach.detail} Check this model's url, model and key.` };
    return;
  }
  yield reach;

  for (const { name, ok, detail, isWarning } of (use && (await model.selfChecks?.(use))) ?? [])
    yield { subject, name, status: ok ? "ok" : isWarning ? "warning" : "failed", detail };
  for (const detail of model.warnings) yield { subject, name: "settings", status: "warning", detail };
}
