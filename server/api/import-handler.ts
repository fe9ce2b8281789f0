import { spawn } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Db } from "@/db/open-db";
import { packageRoot } from "@/db/package-root";
import type { ImportEvent } from "@/server/import/import-event";
import type { ImportTask } from "@/server/import/import-worker";
import { parseColumnMap } from "@/server/import/table/parse-column-map";
import { UserError } from "@/server/study/user-error";
import { receiveUpload } from "./receive-upload";

const HEADERS = { "content-type": "application/x-ndjson; charset=utf-8", "cache-control": "no-store" };

const asLine = (event: ImportEvent) => Buffer.from(`${JSON.stringify(event)}\n`);
const remove = (folder: string) => rm(folder, { recursive: true, force: true, maxRetries: 3 });
const builtWorker = () => [join(/* turbopackIgnore: true */ packageRoot(), "dist", "import-worker.js")];

/** POST /api/import. `worker` is Node's arguments for the process that does the work. */
export async function handleImport(request: Request, db: Db, worker = builtWorker()): Promise<Response> {
  const root = await mkdtemp(join(/* turbopackIgnore: true */ tmpdir(), "forkpoint-upload-"));
  try {
    const { paths, fields } = await receiveUpload(request, root);
    const options = {
      root,
      study: fields.get("study")?.trim() || undefined,
      skipInvalid: !["", "false", "0"].includes(fields.get("skipInvalid") ?? ""),
      map: fields.getAll("map").filter(Boolean).flatMap(parseColumnMap),
    };
    return new Response(runWorker(worker, { database: db.$client.name, paths, options }), { headers: HEADERS });
  } catch (error) {
    await remove(root);
    if (!(error instanceof UserError)) throw error;
    return new Response(asLine({ type: "error", message: error.message }), { status: 400, headers: HEADERS });
  }
}

/** The worker's events. A browser that leaves ends the worker, and so the import, of which nothing is stored. */
function runWorker(worker: string[], task: ImportTask): ReadableStream<Uint8Array> {
  // The bundler would try to follow the path given to `fork`.
  const child = spawn(process.execPath, worker, { stdio: ["ignore", "ignore", "inherit", "ipc"] });
  let isOpen = true;
  return new ReadableStream({
    start(controller) {
      let last: ImportEvent = {
        type: "error",
        message: "The import stopped unexpectedly. The server's log may say why.",
      };
      child.on("message", (event: ImportEvent) => {
        if (event.type === "done" || event.type === "error") last = event;
        else if (isOpen) controller.enqueue(asLine(event));
      });
      child.on("error", (error) => console.error(error));
      child.on("close", async () => {
        await remove(task.options.root).catch(console.error);
        if (!isOpen) return;
        controller.enqueue(asLine(last));
        controller.close();
      });
      child.send?.(task);
    },
    cancel() {
      isOpen = false;
      child.kill("SIGKILL");
    },
  });
}
