import type { Db } from "@/db/open-db";
import { requireStudy, studyNames } from "@/db/studies";
import { command, open } from "@/server/cli/command";
import { openBrowser } from "@/server/cli/open-browser";
import { note } from "@/server/cli/output";
import { runImport } from "@/server/cli/run-import";
import { configOption, hostOption, portOption, serveUntilStopped } from "@/server/cli/serve-until-stopped";
import { DEMO_STUDY, loadDemo } from "@/server/demo/load-demo";
import { checkExposure } from "@/server/http/exposure";

/** `forkpoint` with no command: from files to the dashboard in one step. */
export const exploreCommand = command(
  "forkpoint",
  "See where an LLM agent decides to follow a prompt injection.\n\n" +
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
    const study = await studyToOpen(db, paths, options.study);
    db.$client.close();

    const url = await serveUntilStopped(db.$client.name, options);
    const page = study === undefined ? url : `${url}/studies/${encodeURIComponent(study)}`;
    if (study !== undefined) note(`${study}: ${page}`);
    if (options.open) await openBrowser(page);
  });

/** Imports what there is to import. With several studies to choose from, the list of studies is opened. */
async function studyToOpen(db: Db, paths: string[], study?: string): Promise<string | undefined> {
  if (paths.length) {
    const { studies } = await runImport(db, paths, { study, say: note, skipUnchanged: true });
    return studies.length === 1 ? studies[0]?.name : undefined;
  }
  if (!studyNames(db).length && (study ?? DEMO_STUDY) === DEMO_STUDY) {
    note("The database is empty: loading the demo.");
    await loadDemo(db);
    return DEMO_STUDY;
  }
  return study === undefined ? undefined : requireStudy(db, study).name;
}
