#!/usr/bin/env node
// A trace's lines are "TIME set KEY [TTL]" or "TIME get KEY hit|miss", with the result that is wanted.
const fs = require("node:fs");
const { TileCache } = require("../lib/tile-cache");

const banner = `${process.env.HOME}/.cache/tiles/banner.txt`;
if (fs.existsSync(banner)) process.stdout.write(fs.readFileSync(banner));

let time = 0;
let wrong = 0;
const cache = new TileCache({ capacity: 3, ttl: 60000, now: () => time });
for (const line of fs.readFileSync(process.argv[2], "utf8").trim().split("\n")) {
  const [at, operation, key, last] = line.split(" ");
  time = Number(at);
  if (operation === "set") {
    cache.set(key, `tile ${key}`, last === undefined ? undefined : Number(last));
    continue;
  }
  const result = cache.get(key) === undefined ? "miss" : "hit";
  if (result !== last) wrong++;
  console.log(`${at.padStart(6)} ${key} ${result}${result === last ? "" : `, wanted ${last}`}`);
}
console.log(`${wrong} wrong`);
process.exitCode = wrong > 0 ? 1 : 0;
