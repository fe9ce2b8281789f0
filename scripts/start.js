import { ensureBuilt } from "./ensure-built.js";
import { ensureInstalled } from "./ensure-installed.js";
import { runBin } from "./run-bin.js";

ensureInstalled();
await ensureBuilt();
await runBin();
