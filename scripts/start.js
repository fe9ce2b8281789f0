import { ensureBuilt } from "./ensure-built.js";
import { ensureInstalled } from "./ensure-installed.js";

ensureInstalled();
await ensureBuilt();
// In this process, so that arguments and signals reach the command as they would reach `forkpoint`.
await import(new URL("../dist/forkpoint.js", import.meta.url).href);
