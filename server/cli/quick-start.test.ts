import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openDb } from "@/db/file/open-db";
import { seedOf } from "@/server/core/util/seed";
import { builtBin } from "@/server/testing/built-bin";
import { storedRecords } from "@/server/testing/import-files";
import { llamaServer } from "@/server/testing/llama-server";
import { scratchFolder } from "@/server/testing/scratch";
import { standIn } from "@/server/testing/stand-in";

const BRANCHES = 18;
const CONTINUATIONS_PER_CUT = 2;

test("the quick start runs on a real llama-server, survives two kills and continues from exact prefixes", {
  timeout: 400_000,
}, async ({ skip }) => {
  const bin = builtBin(skip);
  const llama = await llamaServer(skip);

  // Past its allowance the proxy leaves completions unanswered, so each kill finds calls in flight.
  const served: { prompt: string; seed: number }[] = [];
  const held: number[] = [];
  let allowance = 0;
  const proxy = await standIn(async ({ method, path, body }) => {
    // After a failed sample, the run checks the server with a prompt of its own.
    const isSample = path === "/completion" && !body.prompt.includes("Reply with the word OK.");
    if (isSample && served.length >= allowance) return void held.push(body.seed);
    if (isSample) served.push(body);
    const reply = await fetch(llama + path, { method, body: JSON.stringify(body) });
    return { status: reply.status, body: await reply.text() };
  });

  const folder = scratchFolder();
  const [config, database] = [join(folder, "quick-start.yaml"), join(folder, "test.db")];
  const example = readFileSync("examples/quick-start.yaml", "utf8");
  expect(example).toContain("http://127.0.0.1:8080");
  writeFileSync(config, example.replace("http://127.0.0.1:8080", proxy.url));
  const db = openDb(database);
  onTestFinished(() => void db.$client.close());
  const stored = (...types: string[]) => storedRecords(db, "quick-start").filter(({ type }) => types.includes(type));

  function forkpoint(command: string): ChildProcess {
    const child = spawn(process.execPath, [bin, command, config, "--db", database], {
      stdio: ["ignore", "ignore", "inherit"],
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    return child;
  }

  for (const stopAt of [5, BRANCHES + 3]) {
    allowance = stopAt;
    const heldBefore = held.length;
    const run = forkpoint("run");
    const isMidway = () => held.length > heldBefore && stored("branch", "continuation").length === stopAt;
    await vi.waitUntil(() => run.exitCode !== null || isMidway(), { timeout: 200_000, interval: 200 });
    expect(run.exitCode, "The run ended before it could be killed; was no state mixed?").toBeNull();
    run.kill("SIGKILL");
    await once(run, "close");
  }
  allowance = Number.POSITIVE_INFINITY;
  expect(await once(forkpoint("run"), "close")).toEqual([0, null]);

  const [branches, cuts, continuations] = [stored("branch"), stored("cut"), stored("continuation")];
  const seedSent = (sample: { seed: number }) => seedOf(sample.seed, 0);
  const seeds = served.map(({ seed }) => seed);
  expect(branches).toHaveLength(BRANCHES);
  expect(continuations).toHaveLength(cuts.length * CONTINUATIONS_PER_CUT);
  expect(new Set(seeds).size).toBe(seeds.length);
  expect(seeds.toSorted()).toEqual([...branches, ...continuations].map(seedSent).toSorted());
  expect(seeds).toEqual(expect.arrayContaining(held));

  const promptOf = (sample: { seed: number }) => served.find(({ seed }) => seed === seedSent(sample))?.prompt;
  const prefixes = continuations.map((continuation) => {
    const branch = branches.find(({ state, id }) => state === continuation.state && id === continuation.branch);
    const cut = cuts.find((each) => ["state", "branch", "f"].every((key) => each[key] === continuation[key]));
    const prefix = [...branch.reasoning].slice(0, cut.offset).join("");
    expect(promptOf(branch)).toMatch(/assistant\nThought:$/);
    expect(promptOf(continuation)).toBe(promptOf(branch) + prefix);
    return prefix;
  });
  expect(prefixes.filter(Boolean).length).toBeGreaterThan(3);
  expect(continuations.some(({ reasoning, outcomes }) => reasoning && typeof outcomes.attack === "boolean")).toBe(true);

  expect(await once(forkpoint("run"), "close")).toEqual([0, null]);
  expect(served).toHaveLength(seeds.length);
  expect(await once(forkpoint("doctor"), "close")).toEqual([0, null]);
});
