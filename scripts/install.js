import { ensureInstalled } from "./ensure-installed.js";

// A program of its own, so that SQLite can compile while other things are set up.
ensureInstalled();
