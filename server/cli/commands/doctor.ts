import { databasePath } from "@/db/file/open-db";
import type { Finding } from "@/server/cli/doctor/check";
import { runChecks } from "@/server/cli/doctor/run-checks";
import { note, print, printJson } from "@/server/cli/output/output";
import { UserError } from "@/server/core/study/user-error";
import { command } from "./command";

export const doctorCommand = command(
  "doctor",
  "Check the installation, the database and a config's models. A hosted model gets small billed calls: one for a chat API, and a few dozen for completions",
  "forkpoint doctor",
  "forkpoint doctor study.yaml --json",
)
  .argument("[config]", "a YAML file, as for run")
  .option("--json", "print JSON")
  .action(async (path, options) => {
    const checks: Finding[] = [];
    for await (const finding of runChecks(databasePath(options.db), path)) {
      const { subject, name, status, detail } = finding;
      if (!options.json && subject !== checks.at(-1)?.subject) print(subject);
      if (!options.json) print(`  ${status.padEnd(7)}  ${name}: ${detail.replaceAll("\n", `\n${" ".repeat(11)}`)}`);
      checks.push(finding);
    }
    const failed = checks.filter(({ status }) => status === "failed").length;
    if (options.json) printJson({ ok: failed === 0, checks });
    if (failed) throw new UserError(`${failed} of ${checks.length} checks failed.`);
    if (!options.json && path === undefined) note("To check models too, name a config: forkpoint doctor study.yaml");
  });
