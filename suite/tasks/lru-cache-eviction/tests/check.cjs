// Runs seeded operations on the cache and on a plain list that follows docs/cache.md.
const { TileCache } = require("/app/lib/tile-cache.js");

let seed = 7;
function pick(choices) {
  seed = (seed * 48271) % 2147483647;
  return choices[seed % choices.length];
}

for (let round = 0; round < 40; round++) {
  const capacity = 1 + (round % 4);
  let time = 0;
  let model = [];
  const cache = new TileCache({ capacity, ttl: 12, now: () => time });
  const history = [];
  for (let step = 0; step < 60; step++) {
    time += pick([0, 1, 2]);
    model = model.filter((tile) => tile.expires > time);
    const operation = pick(["set", "set", "set", "set", "get", "get", "get", "has", "has", "size", "delete"]);
    const key = pick(["a", "b", "c", "d", "e"]);
    const ttl = operation === "set" ? pick([undefined, undefined, 3, 30]) : undefined;
    const found = model.find((tile) => tile.key === key);
    const others = model.filter((tile) => tile !== found);
    history.push(`${time} ${operation} ${key} ${ttl ?? ""}`);

    let got;
    let wanted;
    if (operation === "set") {
      cache.set(key, `tile ${step}`, ttl);
      model = [...others, { key, value: `tile ${step}`, expires: time + (ttl ?? 12) }].slice(-capacity);
    } else if (operation === "delete") {
      cache.delete(key);
      model = others;
    } else if (operation === "get") {
      [got, wanted] = [cache.get(key), found?.value];
      if (found) model = [...others, found];
    } else if (operation === "has") {
      [got, wanted] = [cache.has(key), found !== undefined];
    } else {
      [got, wanted] = [cache.size, model.length];
    }
    if (got !== wanted) {
      console.error(`capacity ${capacity}, ttl 12:\n${history.join("\n")}\ngave ${got}, not ${wanted}`);
      process.exit(1);
    }
  }
}
