// Preloaded into the built command, this sends it SIGKILL just before the step that KILL_AT names:
// "commit 2" is its second commit, "rename 1" its first rename, "write 2" the second piece of a file that it streams,
// and "unit 3" the end of a run's third unit, when its calls are stored and its records are not yet committed.
const fs = require("node:fs");
const Database = require("better-sqlite3");

const [step, number] = process.env.KILL_AT.split(" ");
let left = Number(number);

function intercept(owner, method, isStep) {
  const original = owner[method];
  owner[method] = function (...args) {
    if (isStep.apply(this, args) && --left === 0) process.kill(process.pid, "SIGKILL");
    return original.apply(this, args);
  };
}

intercept(Database.prototype, "exec", function (sql) {
  // With next to no cache, even a small transaction has put pages on the disk before it commits, as a large one has.
  if (sql === "begin immediate") this.pragma("cache_size = 1");
  return step === "commit" && sql === "commit";
});
intercept(Database.prototype, "prepare", (sql) => step === "unit" && sql.startsWith('delete from "calls"'));
intercept(fs, "renameSync", () => step === "rename");
for (const method of ["_write", "_writev"]) intercept(fs.WriteStream.prototype, method, () => step === "write");
require("node:module").syncBuiltinESMExports();
