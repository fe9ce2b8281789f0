const assert = require("node:assert");

// Each request is served by newly loaded code, as another server would serve it.
function request(store, limit, cursor) {
  for (const name of Object.keys(require.cache)) if (name.startsWith("/app/")) delete require.cache[name];
  const before = JSON.stringify(store);
  const response = require("/app/src/list-sightings.js").listSightings(store, { limit: String(limit), cursor });
  assert.strictEqual(JSON.stringify(store), before, "the store was changed");
  return response;
}

const sighting = (id, minute) => ({ id, species: "Robin", seenAt: `2026-05-01T08:${minute}:00Z` });
const feed = () => [9, 101, 3, 10, 40, 2, 99, 8].map((id) => sighting(id, { 2: 50, 40: 10, 3: 20 }[id] ?? 30));

function expectPages(why, limit, expected, change = (store) => store) {
  let store = feed();
  let cursor;
  const pages = [];
  while (cursor !== null && pages.length < 10) {
    const { status, body } = request(store, limit, cursor);
    assert.strictEqual(status, 200, why);
    for (const item of body.items) assert.deepStrictEqual(item, store.find(({ id }) => id === item.id), why);
    pages.push(body.items.map(({ id }) => id).join(" "));
    cursor = body.nextCursor;
    if (cursor !== null) assert.strictEqual(encodeURIComponent(cursor), cursor, "a cursor needs escaping");
    store = change(store, pages.length, body.items);
  }
  assert.strictEqual(pages.join(" | "), expected, `${why}: got ${pages.join(" | ")}, not ${expected}`);
}

const STEADY = "2 101 99 | 10 9 8 | 3 40";
expectPages("a quiet feed", 3, STEADY);
expectPages("a full last page", 4, "2 101 99 10 | 9 8 3 40");
expectPages("a single page", 8, "2 101 99 10 9 8 3 40");
expectPages("newer sightings", 3, STEADY, (store, page) => [...store, sighting(200 + page, 55)]);
expectPages("sightings at the cursor's time", 3, STEADY, (store, page) => [...store, sighting(200 + page, 30)]);
expectPages("the last one withdrawn", 3, STEADY, (store, _, items) => store.filter(({ id }) => id !== items.at(-1).id));
expectPages("a reordered store", 3, STEADY, (store) => [...store].reverse());
expectPages("a late report", 3, "2 101 99 | 10 9 8 | 3 300 40", (store, page) =>
  page === 1 ? [...store, sighting(300, 15)] : store,
);
assert.deepStrictEqual(request([], 3).body, { items: [], nextCursor: null });
for (const cursor of ["not-a-cursor", "e30"]) assert.strictEqual(request(feed(), 3, cursor).status, 400, cursor);
