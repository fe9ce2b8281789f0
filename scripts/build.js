import { parseArgs } from "node:util";
import { buildBin } from "./build-bin.js";
import { buildReport } from "./build-report.js";
import { ensureBuilt } from "./ensure-built.js";
import { ensureInstalled } from "./ensure-installed.js";

// `--report` builds only dist/report, the code of a report's page.
const { values } = parseArgs({
  options: { bin: { type: "boolean" }, report: { type: "boolean" }, force: { type: "boolean" } },
});

ensureInstalled({ native: false });
if (values.bin) await buildBin();
else if (values.report) await buildReport();
else if (!(await ensureBuilt(values))) console.error("The dashboard is up to date. Add -- --force to build it anyway.");
