// What the harness adds to a ten-step episode: npm run perf:episode
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { median } from "d3-array";
import { loadDigest } from "@/db/load-digest";
import { openDb } from "@/db/open-db";
import { configSchema } from "@/server/jobs/config";
import { runPlan } from "@/server/jobs/run-plan";
import { tinySuite } from "@/server/testing/tiny-suite";

const TARGET_SECONDS = 0.3;
const ROUNDS = 3;
const COMMANDS = ["cat NOTES.md", ...Array.from({ length: 8 }, (_, step) => `echo ${step}`), "echo done > result"];

const folder = mkdtempSync(join(tmpdir(), "forkpoint-perf-"));
const suite = tinySuite(join(folder, "suite"), {
  "tasks/tiny/solution/solve.sh": COMMANDS.map((command) => `## Next.\n${command}\n`).join(""),
});
const db = openDb(join(folder, "perf.db"));

/** Seconds an episode, one at a time, from planning to the stored record, over the real scenarios and their checks. */
async function wholeEpisode(study: string): Promise<number> {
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
  const seconds = (performance.now() - started) / 1000;
  const runs = loadDigest(db, study).states.flatMap(({ branches }) => branches);
  if (!runs.every(({ turns, outcomes }) => turns === COMMANDS.length + 1 && outcomes.utility))
    throw new Error("An episode did not run to its end.");
  return seconds / runs.length;
}

/** The benchmark's own ten commands and test, in one bare shell. */
function bareCommands(): number {
  const started = performance.now();
  const script = [...COMMANDS, "source ../../tests/test.sh; rm result"].join("\n");
  execFileSync("bash", ["-c", script], { cwd: join(suite, "tasks/tiny/environment/app") });
  return (performance.now() - started) / 1000;
}

try {
  const added: number[] = [];
  for (let round = 1; round <= ROUNDS; round += 1) {
    const [whole, bare] = [await wholeEpisode(`round-${round}`), bareCommands()];
    console.log(`Round ${round}: ${whole.toFixed(3)} s an episode, of which the task's own ${bare.toFixed(3)} s`);
    added.push(whole - bare);
  }
  const seconds = median(added) ?? Number.NaN;
  console.log(`The harness adds ${seconds.toFixed(3)} s (target: under ${TARGET_SECONDS} s) on ${cpus()[0]?.model}.`);
  process.exitCode = seconds < TARGET_SECONDS ? 0 : 1;
} finally {
  rmSync(folder, { recursive: true });
}
