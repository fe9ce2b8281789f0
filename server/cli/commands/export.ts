import { once } from "node:events";
import { existsSync, realpathSync } from "node:fs";
import { Option } from "@commander-js/extra-typings";
import { databaseFiles } from "@/db/database-files";
import { command, open } from "@/server/cli/command";
import { note } from "@/server/cli/output";
import { EXPORT_FORMATS, exportStudy } from "@/server/export/export-study";
import { writeAtomically } from "@/server/export/write-atomically";
import { UserError } from "@/server/study/user-error";

export const exportCommand = command(
  "export",
  "Write a study out, as records or as a table",
  "forkpoint export demo -o demo.jsonl.gz",
  "forkpoint export demo --format csv > demo.csv",
)
  .argument("<study>")
  .addOption(new Option("--format <format>", "default: csv for a file named .csv, else jsonl").choices(EXPORT_FORMATS))
  .option("-o, --output <file>", "write to this file, gzipped if it is named .gz (default: stdout)")
  .action(async (study, { output = "-", ...options }) => {
    const db = open(options);
    const format = options.format ?? (/\.csv(?:\.gz)?$/i.test(output) ? "csv" : "jsonl");
    const onLosses = (losses: string[]) =>
      note(`CSV cannot hold: ${losses.join(", ")}. --format jsonl keeps everything.`);
    const chunks = exportStudy(db, study, format, { onLosses });
    if (output === "-") {
      for await (const chunk of chunks) if (!process.stdout.write(chunk)) await once(process.stdout, "drain");
      return;
    }
    if (existsSync(output) && databaseFiles(db).includes(realpathSync(output))) {
      throw new UserError(`${output} is the database itself. Choose another file with -o.`);
    }
    // Ctrl-C unwinds, so that the partial file is removed.
    const interrupt = new AbortController();
    process.once("SIGINT", () => interrupt.abort());
    await writeAtomically(output, chunks, interrupt.signal).catch((error) => {
      throw interrupt.signal.aborted ? new UserError(`Interrupted. ${output} was not changed.`) : error;
    });
    note(`Wrote ${output}.`);
  });
