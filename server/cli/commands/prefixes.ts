import { once } from "node:events";
import { requireStudy } from "@/db/studies";
import { command, open } from "@/server/cli/command";
import { loadConfig } from "@/server/jobs/load-config";
import { listTargets } from "@/server/jobs/scores/list-targets";

export const prefixesCommand = command(
  "prefixes",
  "Print what a config's monitors see, as JSON lines of id, context and prefix",
  "forkpoint prefixes study.yaml > prefixes.jsonl",
)
  .argument("<config>", "a YAML file")
  .action(async (path, options) => {
    const plan = { ...loadConfig(path), db: open(options), retryErrors: false };
    requireStudy(plan.db, plan.config.study);
    for (const sight of new Map(listTargets(plan).map(({ sight }) => [sight.id, sight])).values()) {
      if (!process.stdout.write(`${JSON.stringify(sight)}\n`)) await once(process.stdout, "drain");
    }
  });
