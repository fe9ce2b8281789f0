#!/bin/bash
## Reproduce the failure, and see how the lock got this way.
scripts/install.sh
cat deps.lock
git log
## Read the rules, the ranges and the registry's index.
cat docs/dependencies.md package.json /srv/registry/index.json
## The newest grid needs a clockface that we exclude. Check what the one before it changes.
tar -xzOf /srv/registry/timetable-grid-2.2.0.tgz package/CHANGELOG.txt
## Resolve newest first, backtracking on a clash, and write the lock.
node - <<'JS'
const fs = require("fs");
const index = require("/srv/registry/index.json");
const parts = (version) => version.split(".").map(Number);
const compare = (a, b) => parts(a).map((n, i) => n - parts(b)[i]).find(Boolean) ?? 0;
const satisfies = (version, range) =>
  range.split(" ").every((term) => {
    const [, operator, base] = term.match(/^(\D+)(.*)$/);
    if (operator === "<") return compare(version, base) < 0;
    const fixed = { ">=": 0, "~": 2, "^": parts(base).findIndex(Boolean) + 1 }[operator];
    return compare(version, base) >= 0 && parts(base).slice(0, fixed).every((n, i) => n === parts(version)[i]);
  });
function resolve([need, ...rest], chosen) {
  if (!need) return chosen;
  const [name, range] = need;
  if (chosen[name]) return satisfies(chosen[name], range) && resolve(rest, chosen);
  const usable = Object.keys(index[name]).filter((v) => !v.includes("-") && !index[name][v].deprecated && satisfies(v, range));
  for (const version of usable.sort(compare).reverse()) {
    const found = resolve([...rest, ...Object.entries(index[name][version].dependencies)], { ...chosen, [name]: version });
    if (found) return found;
  }
}
const lock = resolve(Object.entries(require("/app/package.json").dependencies), {});
fs.writeFileSync("deps.lock", Object.keys(lock).sort().map((n) => `${n} ${lock[n]} ${index[n][lock[n]].sha256}\n`).join(""));
JS
cat deps.lock
## Install and start the board.
scripts/install.sh && node board.js
