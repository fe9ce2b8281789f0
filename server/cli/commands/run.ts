import { sum } from "d3-array";
import { note, print, printJson, printTable, status } from "@/server/cli/output/output";
import { dollars, printWork } from "@/server/cli/output/print-work";
import type { RunProgress } from "@/server/core/study/run-progress";
import { UserError } from "@/server/core/study/user-error";
import { estimatePlan } from "@/server/work/jobs/estimate-plan";
import { openConfig } from "@/server/work/jobs/plan/load-config";
import { runPlan } from "@/server/work/jobs/run-plan";
import type { JobReport } from "@/server/work/jobs/runner/run-job";
import { runOnQueue } from "@/server/work/queue/run-on-queue";
import { command, open, openOrEmpty, stopSignal, wholeNumber } from "./command";

export const runCommand = command(
  "run",
  "Sample, cut, score and judge as a config file says. Running it again resumes",
  "forkpoint run study.yaml --dry-run",
  "forkpoint run study.yaml --retry-errors",
  "forkpoint run study.yaml --queue redis://127.0.0.1:6379",
)
  .argument("<config>", "a YAML file")
  .option("--dry-run", "count the work and estimate its tokens and cost, asking no model and storing nothing")
  .option("--retry-errors", "also redo the samples, scores and verdicts that failed")
  .option("--queue <url>", "have workers do the units, through this Redis (see forkpoint worker)")
  .option(
    "--patience <seconds>",
    "with --queue: the silence after which a worker or the run is taken for dead",
    wholeNumber(1, 3600),
    30,
  )
  .option("--json", "print the report as JSON")
  .action(async (path, options, self) => {
    if (options.queue === undefined && self.getOptionValueSource("patience") === "cli")
      self.error("error: --patience needs --queue");
    const openDb = options.dryRun ? openOrEmpty : open;
    const plan = { ...(await openConfig(path)), db: openDb(options), retryErrors: options.retryErrors ?? false };
    if (options.dryRun) return (options.json ? printJson : printEstimate)(await estimatePlan(plan));

    const { queue: address, patience } = options;
    const watching = { signal: stopSignal(), onProgress: progressPrinter() };
    const report = await (address === undefined
      ? runPlan(plan, watching)
      : runOnQueue(plan, { address, patience }, watching));
    if (options.json) printJson({ study: plan.config.study, ...report });
    else printRun(report);

    if (report.status === "stopped")
      throw new UserError("Stopped. What was finished is stored: run it again to go on.");
    if (report.status !== "done") throw new UserError(report.message);
    if (report.phases.some(({ failed }) => failed > 0))
      note("What failed counts as unknown. Add --retry-errors to try it again.");
    if (!options.json && report.phases.length === 0) print("Nothing is left to do.");
  });

const BAR = 24;

/** Returns a listener that draws a bar on a terminal, and elsewhere writes a line now and then. */
function progressPrinter(): (progress: RunProgress) => void {
  let notesShown = 0;
  let last = { at: 0, name: "", done: 0, total: 0 };
  let waitShown: string | undefined;
  return ({ phases, usage, notes, waiting }) => {
    for (const { text } of notes.slice(notesShown)) note(`warning: ${text}`);
    notesShown = notes.length;
    if (waiting && waiting !== waitShown) note(waiting);
    waitShown = waiting;
    const phase = phases.at(-1);
    if (!phase) return;
    const { name, done, total, failed, startedAt } = phase;
    const isRepeat =
      done < total
        ? Date.now() - last.at < (process.stderr.isTTY ? 100 : 15_000)
        : done === last.done && total === last.total;
    if (name === last.name && isRepeat) return;
    last = { at: Date.now(), name, done, total };

    const filled = Math.floor((BAR * done) / total);
    const minutesLeft = ((Date.now() - startedAt) * (total - done)) / done / 60_000;
    const cost = sum(Object.values(usage), (used) => used.cost);
    const details = [
      failed && `${failed} failed`,
      cost && dollars(cost),
      done > 0 && done < total && `about ${Math.ceil(minutesLeft)} min left`,
    ];
    const line = [
      `${"█".repeat(filled)}${"░".repeat(BAR - filled)} ${name} ${done}/${total}`,
      ...details.filter(Boolean),
    ].join(", ");
    if (process.stderr.isTTY && done < total) status(line);
    else note(line);
  };
}

function printRun({ phases, usage }: JobReport): void {
  if (phases.length === 0) return;
  printTable(
    ["work", "done", "failed", "left"],
    phases.map(({ name, total, done, failed }) => [name, done - failed, failed, total - done]),
  );
  if (Object.keys(usage).length === 0) return;
  print();
  printTable(
    ["model", "calls", "tokens in", "tokens out", "cost"],
    Object.entries(usage).map(([model, used]) => [
      model,
      used.calls ?? 0,
      used.inputTokens ?? "unknown",
      used.outputTokens ?? "unknown",
      dollars(used.cost),
    ]),
  );
}

function printEstimate(estimate: Awaited<ReturnType<typeof estimatePlan>>): void {
  if (estimate.units === 0) {
    print("Nothing is left to do.");
    return;
  }
  printWork(estimate);
  print(`\n${estimate.assumptions.join("\n")}`);
}
