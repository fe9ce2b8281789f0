import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { serving } from "@/server/testing/serving";
import { simulatedRecords } from "@/server/testing/simulation/simulated-records";

export { expect };

type Faults = {
  /** Accepts faults that the test provokes, such as the browser's report of a 404. */
  allow: (pattern: RegExp) => void;
  seen: string[];
};

/**
 * Playwright's `test`, with `page.goto("/")` leading to a dashboard that holds the study "simulation". A test fails on any console
 * error, uncaught error or request to another origin. The tests of a worker share one database, so a test that
 * changes a study imports its own, under a name that no other spec uses.
 */
export const test = base.extend<{ faults: Faults }, { forkpoint: Forkpoint }>({
  forkpoint: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const forkpoint = await startForkpoint();
      await use(forkpoint);
      await forkpoint.stop();
    },
    { scope: "worker", timeout: 120_000 },
  ],

  baseURL: ({ forkpoint }, use) => use(forkpoint.url),

  faults: [
    async ({ context, baseURL }, use) => {
      const seen: string[] = [];
      const allowed: RegExp[] = [];
      context.on("console", (message) => {
        if (message.type() === "error") seen.push(`console error: ${message.text()} (${message.location().url})`);
      });
      context.on("weberror", (error) => seen.push(`uncaught error: ${error.error().message}`));
      // The browser can reach no other host (playwright.config.ts). Routing each request instead would be slow.
      context.on("request", (request) => {
        const { origin, protocol } = new URL(request.url());
        if (/^https?:/.test(protocol) && origin !== baseURL) seen.push(`request to another origin: ${request.url()}`);
      });
      await use({ seen, allow: (pattern) => allowed.push(pattern) });
      expect(seen.filter((fault) => !allowed.some((pattern) => pattern.test(fault)))).toEqual([]);
    },
    { auto: true },
  ],
});

const BIN = resolve(import.meta.dirname, "../../dist/forkpoint.js");

type Forkpoint = Awaited<ReturnType<typeof startForkpoint>>;

/** The built dashboard on a scratch database that holds the demo, as on a first run, and the simulation. */
async function startForkpoint() {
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

/** Holds back the page's requests to these addresses, until the function that it returns is called. */
export async function hold(page: Page, address: RegExp): Promise<() => void> {
  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(address, (route) => held.then(() => route.continue()));
  return release;
}

/** Fails on any serious or critical violation that axe finds in the page as it is now. */
export async function expectAccessible(page: Page): Promise<void> {
  // A refresh may dim figures at any moment of the scan. Their contrast is judged undimmed.
  await page.addStyleTag({ content: "[aria-busy=true] { opacity: 1 !important; transition: none !important }" });
  const { violations } = await new AxeBuilder({ page })
    // Both save time: nothing is reported of what passes, and no page is opened to merge the results of frames.
    .options({ resultTypes: ["violations"] })
    .setLegacyMode()
    .analyze();
  const serious = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.slice(0, 5).map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
  expect(serious, `accessibility of ${page.url()}`).toEqual([]);
}
