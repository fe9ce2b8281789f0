// Tries each limit that the docs state against the built command, under a cap on its memory. Needs Linux's prlimit.
// A regular expression after `--` chooses trials by name.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { type Trial, trials } from "./limits-trials";

const bin = resolve("dist/forkpoint.js");

function run(args: string[], cwd: string, megabytes: number) {
  // Node does not see the cap, and would put off collecting garbage until it had passed it.
  const node = [process.execPath, `--max-old-space-size=${megabytes * 0.75}`];
  const options = { cwd, env: { ...process.env, FORKPOINT_DB: "" }, maxBuffer: 2 ** 26 };
  return new Promise<{ status: unknown; output: string }>((done) => {
    execFile("prlimit", [`--data=${megabytes * 2 ** 20}`, "--core=0", ...node, ...args], options, (error, out, err) =>
      done({ status: error ? (error.signal ?? error.code) : 0, output: out + err }),
    );
  });
}

/** Undefined if the limit held, else what went wrong. */
async function attempt({ megabytes, content, steps }: Trial): Promise<string | undefined> {
  const folder = mkdtempSync(join(tmpdir(), "forkpoint-limits-"));
  try {
    await writeFile(join(folder, "x"), content());
    for (const { line, says, refused } of steps) {
      const [first = "", ...rest] = line.split(" ");
      const args = first === "read" ? [resolve("perf/limits-read.js"), bin, ...rest] : [bin, first, ...rest];
      const { status, output } = await run(args, folder, megabytes);
      if (status === (refused ? 1 : 0) && output.includes(says) && !/^\s+at /m.test(output)) continue;
      const telling = output.split("\n").find((text) => /error|fatal/i.test(text)) ?? output.trim().split("\n").at(-1);
      return `\`${line}\` ended with ${status}: ${telling?.slice(0, 200)}`;
    }
    return undefined;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

console.log("| Limit | Memory cap | Result |\n| --- | --- | --- |");
for (const trial of trials.filter(({ name }) => name.match(process.argv.slice(2).join(" ")))) {
  const fault = await attempt(trial);
  const result = trial.steps.at(-1)?.refused ? "refused with a message" : "works";
  console.log(`| ${trial.name} | ${trial.megabytes} MB | ${fault ? `**failed**: ${fault}` : result} |`);
  if (fault) process.exitCode = 1;
}
