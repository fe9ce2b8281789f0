import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { serving } from "@/server/testing/serving";
import { simulatedRecords } from "@/server/testing/simulation/simulated-records";

const BIN = resolve(import.meta.dirname, "../../dist/forkpoint.js");

export type Forkpoint = Awaited<ReturnType<typeof startForkpoint>>;

/** The built dashboard on a scratch database that holds the demo, as on a first run, and the simulation. */
export async function startForkpoint() {
  const folder = mkdtempSync(join(tmpdir(), "forkpoint-e2e-"));
  const db = join(folder, "forkpoint.db");
  const server = await serving(BIN, ["--no-open"], folder);

  /** Runs a command on the served database and returns its stdout. A command that fails throws, with its stderr. */
  async function cli(...args: string[]): Promise<string> {
    const options = { env: { ...process.env, FORKPOINT_DB: db }, maxBuffer: 2 ** 28 };
    return (await promisify(execFile)(process.execPath, [BIN, ...args], options)).stdout;
  }

  function writeRecords(records: unknown[]): string {
    const file = join(mkdtempSync(join(folder, "records-")), "records.jsonl");
    writeFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
    return file;
  }
  const simulation = writeRecords([...simulatedRecords()]);
  await cli("import", simulation);

  return {
    /** The file of the simulation's records, for a test that needs a copy of its own. */
    simulation,
    url: server.url,
    db,
    /** For a spec's own files; removed with the database. */
    folder,
    cli,
    /** Imports records, written as in a file, into `study`. */
    async importRecords(study: string, records: unknown[]): Promise<void> {
      await cli("import", writeRecords(records), "--study", study);
    },
    async stop(): Promise<void> {
      await server.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
