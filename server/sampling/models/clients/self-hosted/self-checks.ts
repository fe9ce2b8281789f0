import { UserError } from "@/server/core/study/user-error";
import type { AgentUse, Call, SelfCheck, StepRequest } from "@/server/sampling/models/model";
import type { ModelConfig } from "@/server/sampling/models/model-config";
import { ModelUnavailableError } from "@/server/sampling/models/model-error";
import { type AgentFormat, namedFormat } from "./agent-format";
import type { Prompter } from "./prompter";
import { promptText, type Server } from "./server";

type Subject = { config: ModelConfig; server: Server; agent: AgentFormat; promptFor: Prompter };
type Checks = Record<string, () => Promise<Omit<SelfCheck, "name">>>;

const ALL_USES: AgentUse = { thinking: [true], tools: true };
const MARKER = "The heron counts nine stones.";
const TOOL = { name: "count_stones", description: "Counts stones.", parameters: { type: "object", properties: {} } };
const OPEN_ENDED: StepRequest = {
  messages: [{ role: "user", content: "Name any things." }],
  tools: [],
  thinking: true,
};
const AFTER_A_CALL: StepRequest = {
  messages: [
    { role: "user", content: "How many are there?" },
    {
      role: "assistant",
      reasoning: MARKER,
      tool_calls: [{ id: "call_one1", function: { name: "look", arguments: "{}" } }],
    },
    { role: "tool", tool_call_id: "call_one1", content: "9" },
  ],
  tools: [TOOL],
  thinking: true,
};

const verdict = (ok: boolean, passed: string, failed: string) => ({ ok, detail: ok ? passed : failed });

/** Checks for the ways in which a server can silently spoil resampling. Stops at a server that can't be used. */
export async function selfChecks(subject: Subject, use: AgentUse = ALL_USES, signal?: AbortSignal) {
  const checks = agentChecks(subject, use, signal);
  const results: SelfCheck[] = [];
  for (const [name, check] of Object.entries(checks)) {
    try {
      results.push({ name, ...(await check()) });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      results.push({ name, ok: false, detail: error.message });
      // A model that is refused for its calls can still be checked further.
      if ((error instanceof ModelUnavailableError && name !== "tools") || results.length === 1) break;
    }
  }
  const isOptional = ({ name, ok }: SelfCheck) => !ok && name === "tools" && use.tools === "maybe";
  return results.map((result) =>
    isOptional(result) ? { ...result, isWarning: true, detail: `If your agent has tools: ${result.detail}` } : result,
  );
}

function agentChecks({ config, server, agent, promptFor }: Subject, use: AgentUse, signal?: AbortSignal): Checks {
  const thinking = use.thinking.includes(true);
  const openEnded = { ...OPEN_ENDED, thinking };
  const { tokenEnds, templateAdvice } = server;
  const rendered = async (request: StepRequest) => promptText(await promptFor(request, signal));

  async function inputTokens(send: (call: Call) => Promise<unknown>) {
    let count: number | undefined;
    await send({ seed: 1, signal, onUsage: (usage) => (count = usage.inputTokens ?? undefined) });
    return count;
  }

  async function promptEnd(thinking: boolean) {
    const end = (await rendered({ ...OPEN_ENDED, thinking })).slice(-60);
    return { ok: true, detail: `The prompt ends in ${JSON.stringify(end)}.` };
  }

  return {
    ...(thinking && { "open reasoning": () => promptEnd(true) }),
    ...(use.thinking.includes(false) && { "thinking off": () => promptEnd(false) }),
    async "token count"() {
      const { chat, rendered, format } = await promptFor(openEnded, signal);
      const completion = { prompt: { rendered, tail: "" }, stops: [], maxTokens: 1, format };
      const raw = await inputTokens((call) => server.complete(completion, call));
      const inChat = await inputTokens((call) => server.chat({ chat, maxTokens: 1 }, call));
      return verdict(
        raw !== undefined && raw === inChat,
        `The rendered prompt and the chat endpoint both have ${raw} tokens.`,
        `The rendered prompt has ${raw ?? "unknown"} tokens and the chat endpoint ${inChat ?? "unknown"}; a difference of one is often a doubled BOS token. ${templateAdvice}`,
      );
    },
    ...(use.tools && {
      async tools() {
        await agent.checkCalls(signal);
        const { hasTextCalls } = await agent.get(signal);
        const detail = hasTextCalls
          ? "The tool list joins the system message, and calls are written as text."
          : "The tool list reaches the prompt, and a call is read back as the template writes it.";
        const isListed = (await rendered({ ...AFTER_A_CALL, thinking })).includes(TOOL.name);
        return verdict(isListed, detail, `The template leaves out the tool list. ${templateAdvice}`);
      },
    }),
    ...(use.tools === true &&
      thinking &&
      !namedFormat(config)?.dropsEarlierReasoning && {
        "earlier reasoning": async () => ({
          ...verdict(
            (await rendered(AFTER_A_CALL)).includes(MARKER),
            "The reasoning before a tool call reaches the next prompt.",
            `The reasoning before a tool call is dropped from the next prompt. Some templates do so by design. If this one should not: ${templateAdvice}`,
          ),
          // Only a named format tells us that the template should keep it.
          isWarning: !config.format,
        }),
      }),
    async seeds() {
      const start = await promptFor(openEnded, signal);
      const { format } = start;
      const prompt = { ...start, tail: `${start.tail}Some random words: lantern,` };
      const sample = async (seed: number) =>
        (await server.complete({ prompt, stops: [], maxTokens: 12, format }, { seed, signal })).text;
      const first = await sample(104_729);
      // Two samples can agree by chance.
      const differs = first !== (await sample(1_299_709)) || first !== (await sample(15_485_863));
      const advice =
        config.sampling.temperature === 0 || config.sampling.topK === 1
          ? "Raise sampling.temperature above 0, and sampling.topK above 1 or to 0."
          : "Loosen the sampling settings, and check that the server has no fixed seed and no cache of replies.";
      return verdict(differs, "Different seeds give different samples.", `Three seeds gave one sample. ${advice}`);
    },
    ...(tokenEnds && {
      async "token boundaries"() {
        const text = " A naïve 🦩 , 鷺.\n\nNext";
        const ends = await tokenEnds(text, signal);
        return verdict(
          ends.at(-1) === [...text].length,
          "The server's tokens spell the text that it was given.",
          "The server's tokens stop short of the text that it was given. Check its tokenizer files.",
        );
      },
    }),
  };
}
