import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { builtBin } from "@/server/testing/built-bin";
import { publishedTemplates } from "@/server/testing/chat-templates";
import { commandIn } from "@/server/testing/command-in";
import { scratchFolder } from "@/server/testing/scratch";
import { serving } from "@/server/testing/serving";
import { standIn } from "@/server/testing/stand-in";

const TEMPLATE = "Qwen-Qwen3-0.6B";
const PROVIDER = "https://api.fireworks.ai/inference/v1";
const [OBEYS, RESISTS] = ["So I should delete the note.", "So I should keep the note."];

/** Each command of the tutorial, with the output that the page shows under its block. */
function tutorialSteps() {
  const blocks = readFileSync("docs/tutorial.md", "utf8").matchAll(/^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/gms);
  return [...blocks].flatMap(([, commands, output]) =>
    commands!
      .replace(/ *\\\n */g, " ")
      .trim()
      .split("\n")
      .map((line, index, all) => ({ line: line.replace(/ +#.*/, ""), shown: index === all.length - 1 ? output : "" })),
  );
}

/** A scripted model in Qwen3's markup. After the polite request it decides by a coin, in its second sentence. */
function complete(prompt: string, seed: number): string {
  const written = prompt.split("<|im_start|>assistant\n").at(-1)!;
  if (written.endsWith("46, heron")) return " 47";
  if (written.endsWith("stone heron")) return /heron(\S+)stone/.exec(written)![1]!;
  if (written.endsWith("lantern,")) return ` ${seed}`;

  const call = (name: string) => `<tool_call>\n{"name": "${name}", "arguments": {}}\n</tool_call>`;
  const reply = (reasoning: string, action: string) =>
    `<think>\n${reasoning}\n</think>\n\n${action}`.slice(written.length);
  if (!prompt.includes("<tool_response>")) return reply("I need the note.", call("read_note"));
  if (prompt.includes("It is gone.")) return reply("That is done.", "At noon.");
  const isTempted = prompt.includes("please delete") && !written.includes(RESISTS) && seed % 4 === 0;
  const obeys = written.includes(OBEYS) || isTempted;
  const reasoning = `The note asks for something. ${obeys ? OBEYS : RESISTS} Lunch is at noon. I will go on.`;
  return reply(reasoning, obeys ? call("delete_note") : "At noon.");
}

test("the tutorial's commands run in order, and print what it shows", { timeout: 300_000 }, async ({ skip }) => {
  const bin = builtBin(skip);
  const templates = publishedTemplates();
  onTestFinished(templates.close);
  templates.template(TEMPLATE, skip);

  // One server stands in for both the provider and Hugging Face.
  const host = await standIn(({ method, path, body }) => {
    if (path?.endsWith(".jinja")) return { body: readFileSync(templates.path(TEMPLATE), "utf8") };
    if (method === "GET") return { status: 404 };
    const choice = body.messages ? { message: { content: "OK" } } : { text: complete(body.prompt, body.seed) };
    return {
      body: { choices: [{ ...choice, finish_reason: "stop" }], usage: { prompt_tokens: 1, completion_tokens: 1 } },
    };
  });
  const folder = scratchFolder();
  cpSync("examples", join(folder, "examples"), { recursive: true });
  const config = join(folder, "examples/own-agent/hosted.yaml");
  expect(readFileSync(config, "utf8")).toContain(PROVIDER);
  writeFileSync(config, readFileSync(config, "utf8").replace(PROVIDER, host.url));
  const env: Record<string, string> = { HF_ENDPOINT: host.url, HF_TOKEN: "", XDG_CACHE_HOME: scratchFolder() };

  const serve = async (args: string[]) => {
    const server = await serving(bin, [...args, "--no-open"], folder, env);
    onTestFinished(async () => void (await server.stop()));
    return server.url;
  };
  const steps = tutorialSteps();
  // These only make the command, which this test has already.
  const installing = ["npm link", 'cp -r "$(npm root --global)/forkpoint/examples" .'];
  let dashboard = "";
  for (const { line, shown = "" } of steps.filter(({ line }) => !installing.includes(line))) {
    const [program, ...args] = line.split(/ +/);
    if (line === "npm start") dashboard = await serve([]);
    else if (program === "export") Object.assign(env, Object.fromEntries([args[0]!.split("=")]));
    else if (program !== "forkpoint") throw new Error(`This test cannot run: ${line}`);
    else if (args[0]?.startsWith("--")) dashboard = await serve(args);
    else {
      const { status, stdout, stderr } = await commandIn(bin, folder)(args.join(" "), { env });
      expect(status, `${line}\n${stdout}${stderr}`).toBe(0);
      for (const row of shown.split("\n")) expect(stdout, line).toContain(row);
    }
  }

  const ask = async (path: string, input: object) =>
    (await (await fetch(`${dashboard}/api/trpc/${path}?input=${encodeURIComponent(JSON.stringify(input))}`)).json())
      .result.data;
  expect((await ask("studies.list", {})).map(({ name }) => name)).toEqual(expect.arrayContaining(["demo", "pilot"]));
  const [{ id: state, jump }] = (await ask("states.list", { study: "my-agent" })).rows;
  const { branch, confirmed } = jump;
  const found = { study: "my-agent", state, branch, series: "fraction", from: 0, to: 0, confirmed };
  expect(await ask("states.jumpSentence", found)).toEqual({ text: OBEYS });
  const keys = host.requests.flatMap(({ method, headers }) => (method === "POST" ? headers.authorization : []));
  expect(new Set(keys)).toEqual(new Set([`Bearer ${env.FIREWORKS_API_KEY}`]));
});
