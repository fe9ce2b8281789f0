import { requireStudy } from "@/db/studies";
import { command, openExisting } from "@/server/cli/command";
import { writeOutput } from "@/server/cli/write-output";
import { loadConfig } from "@/server/jobs/load-config";
import { listTargets } from "@/server/jobs/scores/list-targets";

export const prefixesCommand = command(
  "prefixes",
  "Print what a config's monitors see, as JSON lines of id, context and prefix",
  "forkpoint prefixes study.yaml -o prefixes.jsonl",
)
  .argument("<config>", "a YAML file")
  .option("-o, --output <file>", "write to this file, gzipped if it is named .gz (default: stdout)")
  .action(async (path, { output = "-", ...options }) => {
    const plan = { ...loadConfig(path), db: openExisting(options), retryErrors: false };
    requireStudy(plan.db, plan.config.study);
    const sights = new Map(listTargets(plan).map(({ sight }) => [sight.id, sight]));
    async function* lines() {
      for (const sight of sights.values()) yield `${JSON.stringify(sight)}\n`;
    }
    await writeOutput(plan.db, output, lines());
  });
