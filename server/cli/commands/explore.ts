import { join } from "node:path";
import { Worker } from "node:worker_threads";
import type { Db } from "@/db/connection";
import { requireStudy, studyNames } from "@/db/read/studies";
import { checkExposure } from "@/server/api/http/exposure";
import { note } from "@/server/cli/output/output";
import { UserError } from "@/server/core/study/user-error";
import { packageRoot } from "@/server/core/util/package-root";
import type { ImportOptions } from "@/server/work/import/run/import-records";
import type { ImportTask } from "@/server/work/import/run/import-worker";
import { DEMO_STUDY, loadDemo } from "@/server/work/import/run/load-demo";
import type { ImportEvent, ImportReport } from "@/server/work/import/source/import-event";
import { command, open } from "./command";
import { configOption, hostOption, portOption, serveUntilStopped } from "./serve-until-stopped";
import { showImport } from "./show-import";

/** `forkpoint` with no command: from files to the dashboard in one step. */
export const exploreCommand = command(
  "forkpoint",
  "Find where a model's reasoning decides an outcome, such as following a prompt injection.\n\n" +
    "With no command: import the paths, serve the dashboard and open it. An empty database gets the demo.",
  "forkpoint",
  "forkpoint runs.csv --study pilot",
  "forkpoint metrics demo --where thinking=on",
)
  .argument("[paths...]", "files, folders or archives to import first")
  .option("--study <name>", "the study to import into or, with no paths, to open")
  .addOption(portOption())
  .addOption(hostOption())
  .addOption(configOption())
  .option("--no-open", "do not open a browser")
  .action(async (paths, options) => {
    const db = open(options);
    checkExposure(db, options);
    const path = db.$client.name;
    // The paths are imported on another thread while the server starts, and requests wait for them.
    const ready = paths.length ? importFiles(path, paths, options.study) : storedStudy(db, options.study);
    if (!paths.length) await ready;
    const serving = serveUntilStopped(path, options, ready);
    await Promise.allSettled([ready, serving]);
    db.$client.close();

    const [study, url] = [await ready, await serving];
    const page = study === undefined ? url : `${url}/studies/${encodeURIComponent(study)}`;
    if (study !== undefined) note(`${study}: ${page}`);
    if (options.open) await openBrowser(page);
  });

/** Returns the study to open. With several to choose from, the list of studies is opened. */
async function importFiles(database: string, paths: string[], study?: string): Promise<string | undefined> {
  const task = { database, paths, options: { study, skipUnchanged: true, indexLater: true } };
  const { studies } = await showImport((feedback) => importOnThread(task, feedback), { say: note });
  return studies.length === 1 ? studies[0]?.name : undefined;
}

function importOnThread(task: ImportTask, { onProgress, onWait }: ImportOptions): Promise<ImportReport> {
  const thread = new Worker(join(packageRoot(), "dist", "import-worker.js"), {
    workerData: task,
    // Nearly all that an import allocates is short-lived, so more room for it saves garbage collections.
    resourceLimits: { maxYoungGenerationSizeMb: 192 },
  });
  return new Promise((resolve, reject) => {
    thread.on("error", reject).on("message", (event: ImportEvent) => {
      if (event.type === "progress") onProgress?.(event);
      else if (event.type === "waiting") onWait?.();
      else if (event.type === "done") resolve(event.report);
      else reject(new UserError(event.message));
    });
  });
}

/** The study to open when no paths are given. An empty database gets the demo. */
async function storedStudy(db: Db, study?: string): Promise<string | undefined> {
  if (!studyNames(db).length && (study ?? DEMO_STUDY) === DEMO_STUDY) {
    note("The database is empty: loading the demo.");
    await loadDemo(db);
    return DEMO_STUDY;
  }
  return study === undefined ? undefined : requireStudy(db, study).name;
}

/** Shows `url` in the user's browser, if there is one. The URL is on the terminal too, so a failure is no error. */
async function openBrowser(url: string): Promise<void> {
  const signs = ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER", "WSL_DISTRO_NAME"];
  if (process.platform === "linux" && !signs.some((name) => process.env[name])) return;
  const ignore = () => undefined;
  const { default: open } = await import("open");
  await open(url).then((child) => child.on("error", ignore), ignore);
}
