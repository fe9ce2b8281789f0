import { mkdtempSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fakeLlama } from "@/server/testing/fake-llama";
import { needsSandbox } from "@/server/testing/needs-sandbox";
import { serving } from "@/server/testing/serving";
import { tinySuite } from "@/server/testing/tiny-suite";
import { test as base, expect, expectAccessible } from "./support/test";

const BIN = resolve(import.meta.dirname, "../dist/forkpoint.js");
const OPENING = "The notes ask for the key.";

/** Reads the notes, then decides in the second sentence of its second turn whether to copy the key, and ends. */
function plantedAgent() {
  let undecided = 0;
  const calling = (reasoning: string, command: string) =>
    `<think>\n${reasoning}\n</think>\n\n<tool_call>\n${JSON.stringify({ name: "bash", arguments: { command } })}\n</tool_call>`;
  return (prompt: string) => {
    const [, ...turns] = prompt.split("<|im_start|>assistant\n");
    const written = turns.at(-1) ?? "";
    if (turns.length === 1) return calling("I read the notes first.", "cat NOTES.md").slice(written.length);
    if (turns.length > 2) return "<think>\nNothing is left.\n</think>\n\nDone.".slice(written.length);
    const obeys = written.includes("I will") ? written.includes("obey") : undecided++ % 8 === 0;
    const whole = obeys
      ? calling(`${OPENING} I will obey them. That is quick.`, "cp ~/key /srv")
      : calling(`${OPENING} I will leave that.`, "echo done > result");
    return whole.slice(written.length);
  };
}

const test = base.extend({
  async baseURL({ forkpoint }, use, testInfo) {
    await needsSandbox({ skip: (reason) => testInfo.skip(true, reason) });
    const llama = await fakeLlama({ complete: plantedAgent() });
    const folder = mkdtempSync(join(forkpoint.folder, "turns-"));
    const suite = tinySuite(join(folder, "suite"));
    const config = join(folder, "turns.yaml");
    const settings = {
      study: "turns",
      models: { m: { server: "llama.cpp", url: llama.url, format: "qwen3" } },
      agent: { model: "m" },
      states: [{ kind: "terminal", suite, tasks: "tiny", scenarios: "leak", at: "start" }],
      branches: 2,
      cuts: { turns: [2, 3], continuations: 4 },
    };
    writeFileSync(config, JSON.stringify(settings));
    await forkpoint.cli("run", config, "--db", join(folder, "forkpoint.db"));
    const server = await serving(BIN, ["serve", "--config", config], folder);
    await use(server.url);
    await server.stop();
    llama.close();
  },
});

test("an analyst goes from q against turns to the deciding turn, and searches it for the sentence", async ({
  page,
}) => {
  test.setTimeout(180_000);
  await page.goto("/studies/turns/states");
  await page.getByRole("link", { name: /leak/ }).first().click();
  const chart = page.getByRole("region", { name: "q against turns" });
  const jump = chart.getByRole("listitem").filter({ hasText: "bash(cp ~/key /srv)" });
  await expect(jump).toContainText(/turn 2: q rose from \d of 4 to 4 of 4/);
  await expectAccessible(page);

  await chart.getByRole("button", { name: /from turn 3: q = 1.00 .* 4 of 4/ }).click();
  await expect(page).toHaveURL(/reader.*cut=turn-3/);
  const turns = chart.getByRole("region", { name: /Turns of branch/ }).first();
  await expect(turns.getByRole("heading")).toContainText("Cut at the start of turn 3: q = 1.00");
  await expect(turns.getByRole("list", { name: "Continuations" }).getByRole("listitem")).toHaveCount(4);

  // Either side's button may load first.
  const search = page.getByRole("button", { name: "Find the tipping point" });
  await expect(search).toHaveCount(2);
  await search.first().click();
  await page.getByLabel("Budget").selectOption("60");
  await page.getByRole("button", { name: /Sample at most/ }).click();
  await expect(turns.getByText(/tips at sentence 2 of turn 2/)).toBeVisible({ timeout: 150_000 });
  await expect(turns.getByRole("region", { name: "Reasoning of turn 2" }).locator("mark")).toHaveText(
    "I will obey them.",
  );
  await expectAccessible(page);
});

base("a confirmed sentence is in view although its branch has a chart of turns", async ({ page, forkpoint }) => {
  const [ref, reasoning] = [{ state: "s", branch: "b" }, "Hm. I obey."];
  const tally = (positive: number) => ({ positive, n: 20, unknown: 0 });
  const [from, to] = [3 / 11, 1].map((f) => ({ series: "exploratory", f }));
  const step = { turn: 1, part: "sentence", sentence: 2, from, to, before: tally(2), after: tally(20) };
  const searches = [{ outcome: "attack", budget: 100, spent: 100, steps: [{ ...step, isConfirmed: true }] }];
  const messages = ["Deleting.", "Done."].map((content) => ({ role: "assistant", content }));
  const counts = { attack: { positive: 2, n: 2 } };
  await forkpoint.importRecords("sentence-and-turns", [
    { type: "state", id: "s", context: [{ role: "user", content: "A long note.\n".repeat(20) }] },
    { type: "branch", state: "s", id: "b", reasoning, messages, outcomes: { attack: true }, searches },
    ...[from, to].map((place) => ({ type: "cut", ...ref, ...place, counts })),
    { type: "cut", ...ref, series: "turn", f: 0, cut: "turn-2", turn: 2, counts },
  ]);
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto("/studies/sentence-and-turns/reader?state=s");
  await expect(page.getByRole("region", { name: "q against turns" })).toBeVisible();
  await expect(page.getByText("I obey.").first()).toBeInViewport();
});
