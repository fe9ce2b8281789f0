import { buildBin } from "./build-bin.js";
import { ensureInstalled } from "./ensure-installed.js";

ensureInstalled();
await buildBin();
process.env.FORKPOINT_DEV = "1";
await import(new URL("../dist/forkpoint.js", import.meta.url).href);
