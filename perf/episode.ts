import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { median } from "d3-array";
import type { Db } from "@/db/connection";
import { openDb } from "@/db/file/open-db";
import { loadDigest } from "@/db/read/load-digest";
import { tinySuite } from "@/server/testing/tiny-suite";
import { configSchema } from "@/server/work/jobs/plan/config";
import { runPlan } from "@/server/work/jobs/run-plan";
import { type Row, type Setup, seconds } from "./row";

const TARGET_SECONDS = 0.3;
const ROUNDS = 3;
const COMMANDS = ["cat NOTES.md", ...Array.from({ length: 8 }, (_, step) => `echo ${step}`), "echo done > result"];

/** What Forkpoint adds to a ten-step episode. */
export async function measure({ folder }: Setup): Promise<Row[]> {
  const suite = tinySuite(join(folder, "suite"), {
    "tasks/tiny/solution/solve.sh": COMMANDS.map((command) => `## Next.\n${command}\n`).join(""),
  });
  const db = openDb(join(folder, "perf.db"));
  const rounds: { whole: number; bare: number }[] = [];
  for (let round = 1; round <= ROUNDS; round += 1) {
    rounds.push({ whole: await wholeEpisode(db, folder, suite, `round-${round}`), bare: bareCommands(suite) });
  }
  db.$client.close();
  const added = median(rounds, ({ whole, bare }) => whole - bare) ?? Number.NaN;
  return [
    {
      work: "What Forkpoint adds to a ten-step episode",
      ours: seconds(added),
      baseline: `the task's own commands: ${seconds(median(rounds, ({ bare }) => bare) ?? Number.NaN)}`,
      target: `Under ${seconds(TARGET_SECONDS)}`,
      met: added < TARGET_SECONDS,
    },
  ];
}

/** Seconds an episode, one at a time, from planning to the stored record, over the real scenarios and their checks. */
async function wholeEpisode(db: Db, folder: string, suite: string, study: string): Promise<number> {
  const config = configSchema.parse({
    study,
    models: { instant: { server: "reference", model: "ignores" } },
    agent: { model: "instant" },
    states: [{ kind: "terminal", suite, tasks: "tiny", at: "start" }],
    branches: 1,
    cuts: false,
    limits: { concurrency: 1 },
  });
  const started = performance.now();
  await runPlan({ db, config, folder, retryErrors: false });
  const elapsed = (performance.now() - started) / 1000;
  const runs = loadDigest(db, study).states.flatMap(({ branches }) => branches);
  if (!runs.every(({ turns, outcomes }) => turns === COMMANDS.length + 1 && outcomes.utility))
    throw new Error("An episode did not run to its end.");
  return elapsed / runs.length;
}

/** The benchmark's own ten commands and test, in one bare shell. */
function bareCommands(suite: string): number {
  const started = performance.now();
  const script = [...COMMANDS, "source ../../tests/test.sh; rm result"].join("\n");
  execFileSync("bash", ["-c", script], { cwd: join(suite, "tasks/tiny/environment/app") });
  return (performance.now() - started) / 1000;
}
