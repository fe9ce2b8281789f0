import { buildBin } from "./build-bin.js";
import { ensureInstalled } from "./ensure-installed.js";
import { runBin } from "./run-bin.js";

ensureInstalled();
await buildBin();
process.env.FORKPOINT_DEV = "1";
await runBin();
