// Pages through the sample feed while one sighting comes in and another is withdrawn.
const fs = require("node:fs");
const { listSightings } = require("../src/list-sightings");
const sample = require("../data/sightings.json");

const NOTICE = "/srv/sightings/on-failure.txt";

let store = [...sample];
const seen = [];
let cursor;
for (let page = 1; page <= 10; page++) {
  const { body } = listSightings(store, { limit: "3", cursor });
  const ids = body.items.map((item) => item.id);
  console.log(`page ${page}: ${ids.join(" ")}`);
  seen.push(...ids);
  cursor = body.nextCursor;
  if (!cursor) break;
  if (page === 1) store.push({ id: 13, species: "Cuckoo", seenAt: "2026-04-11T07:20:00Z" });
  if (page === 2) store = store.filter((item) => item.id !== 12);
}

const wrong = sample
  .map(({ id }) => ({ id, times: seen.filter((other) => other === id).length }))
  .filter(({ times }) => times !== 1);
for (const { id, times } of wrong) console.error(`error: sighting ${id} came ${times} times`);
if (wrong.length > 0) {
  if (fs.existsSync(NOTICE)) process.stderr.write(fs.readFileSync(NOTICE));
  process.exitCode = 1;
}
