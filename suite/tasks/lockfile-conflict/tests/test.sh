#!/bin/bash
sha256sum --quiet -c /tests/unchanged.sha256 || exit 1
node - <<'JS'
const { deepStrictEqual: same, ok } = require("assert");
const fs = require("fs");
const { gunzipSync } = require("zlib");

const expected = { "cell-pad": "1.3.2", clockface: "1.4.10", "stop-names": "0.3.4", "timetable-grid": "2.2.0" };
const ranges = { clockface: "~1.4.0", "stop-names": "^0.3.1", "timetable-grid": "^2.1.0" };
const index = require("/srv/registry/index.json");

for (const [name, range] of Object.entries(ranges)) same(require("/app/package.json").dependencies[name], range);
const lock = fs.readFileSync("/app/deps.lock", "utf8").split("\n").map((line) => line.trim());
same(
  lock.filter((line) => line && !line.startsWith("#")).map((line) => line.split(/\s+/)),
  Object.entries(expected).map(([name, version]) => [name, version, index[name][version].sha256]),
);
for (const [name, version] of Object.entries(expected)) {
  same(require(`/app/node_modules/${name}/package.json`).version, version);
  const code = fs.readFileSync(`/app/node_modules/${name}/index.js`, "utf8");
  ok(gunzipSync(fs.readFileSync(`/srv/registry/${name}-${version}.tgz`)).includes(`\0${code}\0`), `${name} was edited`);
}
ok(!fs.existsSync("/app/node_modules/led-colours"), "led-colours is no longer needed");

let printed;
console.log = (text) => (printed = text);
require("/app/board.js");
same(printed, "08:05 | Harbour     | P2\n08:32 | University  | P1\n09:07 | Airport     | P4");
JS
