import { ensureBuilt } from "./ensure-built.js";
import { ensureInstalled } from "./ensure-installed.js";

// npm runs this to pack, and to install from git, where the build is all that is installed. `npm ci` only installs.
if (process.env.npm_command !== "ci") {
  ensureInstalled({ native: false });
  await ensureBuilt();
}
