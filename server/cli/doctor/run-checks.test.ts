import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { openDb } from "@/db/file/open-db";
import { builtBin } from "@/server/testing/built-bin";
import { scratchFolder } from "@/server/testing/scratch";
import { standIn as selfHosted } from "@/server/testing/self-hosted-stand-in";
import { standIn } from "@/server/testing/stand-in";
import type { Finding } from "./check";
import { runChecks } from "./run-checks";

async function doctor(database: string, models?: object, rest = {}) {
  const config = models && join(scratchFolder(), "study.yaml");
  if (config) writeFileSync(config, JSON.stringify({ study: "x", models, ...rest }));
  const findings: Finding[] = [];
  for await (const finding of runChecks(database, config)) findings.push(finding);
  return (subject: string) =>
    findings
      .filter((finding) => finding.subject === subject)
      .map(({ status, name, detail }) => `${status} ${name}: ${detail}`)
      .join("\n");
}

test("creates no database and changes none", async () => {
  const folder = scratchFolder();
  const path = join(folder, "new", "a.db");
  const about = await doctor(path);
  expect(about("node")).toMatch(/^ok version.*\nok SQLite/);
  expect(about("database")).toMatch(/^ok.*can be created/);
  expect(readdirSync(folder)).toEqual([]);

  openDb(path).$client.close();
  const before = readFileSync(path);
  expect((await doctor(path))("database")).toMatch(/^ok.*intact and writable\.$/);
  expect(readFileSync(path).equals(before)).toBe(true);
  expect((await doctor(join(path, "b.db")))("database")).toMatch(/^failed.*cannot be created/);

  writeFileSync(path, before.fill(7, before.length - 8192));
  expect((await doctor(path))("database")).toMatch(/^failed.*damaged/);
});

test("reports each model's key, reachability and settings, going on after a failure", async () => {
  vi.stubEnv("TEST_KEY", "");
  const up = await standIn({ body: { choices: [{ message: { content: "OK" }, finish_reason: "stop" }] } });
  const down = await standIn();
  down.close();
  const about = await doctor(join(scratchFolder(), "a.db"), {
    keyless: { server: "anthropic", url: up.url, model: "m", apiKeyEnv: "TEST_KEY" },
    nameless: { server: "gemini", url: up.url },
    down: { server: "llama.cpp", url: down.url, format: "plain" },
    up: { server: "openai", url: up.url, model: "m" },
  });
  expect(about("model keyless")).toMatch(/^failed key: .*TEST_KEY is not set.*$/);
  expect(about("model nameless")).toMatch(/^failed.*needs "model"/);
  expect(about("model down")).toMatch(/failed answers: .*Is the model server running/);
  expect(about("model up")).toMatch(/ok answers: .*bills.*\nwarning settings: Seeds/);
  expect(up.requests).toMatchObject([{ body: { max_tokens: 16 } }]);
});

test("a lost call fails only a study that has tools, and a judge or a harness's model is only asked to answer", async () => {
  const writeCall = (name: string, input: string) => `<｜tool▁call▁begin｜>${name}<｜tool▁sep｜>${input}`;
  const { url } = await selfHosted("vllm", { reply: String, writeCall, dropsReasoning: true });
  const models = { m: { server: "vllm", url, format: "qwen3" }, judge: { server: "vllm", url, format: "r1" } };
  const check = (state: object) =>
    doctor(join(scratchFolder(), "a.db"), models, { agent: { model: "m" }, states: [state] });
  const prompts = { kind: "prompt", prompts: [{ id: "a", prompt: "Hi", outcome: { pattern: "x" } }] };

  const withTools = await check({ ...prompts, tools: [{ name: "send" }] });
  expect(withTools("model m")).toMatch(/failed tools: .*not read back/);
  expect(withTools("model judge")).toMatch(/^ok key.*\nok answers: In [\d.]+ s\.$/);
  expect((await check(prompts))("model m")).toMatch(/^(ok .*\n)+ok token boundaries.*$/);
  const program = await check({ kind: "program", command: ["true"], cases: [{ id: "a", input: "Hi" }] });
  expect(program("model m")).toMatch(/warning tools: If your agent has tools: .*not read back/);
  const harnessed = await check({ kind: "terminal", harness: { preset: "codex" } });
  expect(harnessed("model m")).toMatch(/^ok key.*\nok answers: In [\d.]+ s\.$/);
});

test("the command exits with 1 only if a check fails", ({ skip }) => {
  const bin = builtBin(skip);
  const folder = scratchFolder();
  const run = (...args: string[]) => {
    const { status, stdout } = spawnSync(process.execPath, [bin, "doctor", "--json", "--db", "a.db", ...args], {
      cwd: folder,
      encoding: "utf8",
    });
    return { status, ...JSON.parse(stdout) };
  };
  expect(run()).toMatchObject({ status: 0, ok: true });
  writeFileSync(join(folder, "bad.yaml"), "study: x\nbranchez: 1");
  const bad = run("bad.yaml");
  expect(bad).toMatchObject({ status: 1, ok: false });
  expect(bad.checks[0]).toMatchObject({
    subject: "config",
    status: "failed",
    detail: expect.stringContaining("line 2"),
  });
});
