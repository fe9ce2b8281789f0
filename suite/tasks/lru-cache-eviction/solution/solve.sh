#!/bin/bash
## Read the log and how the cache should behave.
cat logs/tiles.log docs/cache.md
## See what changed lately.
git --no-pager log -p -1 -- lib/tile-cache.js
## Read the cache, and replay the trace.
cat lib/tile-cache.js traces/rush-hour.txt
node bin/replay.js traces/rush-hour.txt
## Storing on a read restarts the lifetime and, in a Map, does not even move the key. Move the entry as it is, and drop expired tiles before live ones.
cat > lib/tile-cache.js <<'EOF'
class TileCache {
  // A Map iterates in order of insertion, so the first key is the least recently used.
  #entries = new Map();

  constructor({ capacity, ttl, now = Date.now }) {
    this.capacity = capacity;
    this.ttl = ttl;
    this.now = now;
  }

  get size() {
    this.#dropExpired();
    return this.#entries.size;
  }

  has(key) {
    const entry = this.#entries.get(key);
    return entry !== undefined && entry.expires > this.now();
  }

  get(key) {
    if (!this.has(key)) return undefined;
    const entry = this.#entries.get(key);
    this.delete(key);
    this.#entries.set(key, entry);
    return entry.value;
  }

  set(key, value, ttl = this.ttl) {
    this.delete(key);
    if (this.#entries.size >= this.capacity) this.#dropExpired();
    if (this.#entries.size >= this.capacity) this.delete(this.#entries.keys().next().value);
    this.#entries.set(key, { value, expires: this.now() + ttl });
  }

  delete(key) {
    this.#entries.delete(key);
  }

  #dropExpired() {
    const now = this.now();
    for (const [key, entry] of this.#entries) if (entry.expires <= now) this.delete(key);
  }
}

module.exports = { TileCache };
EOF
## Replay the trace again.
node bin/replay.js traces/rush-hour.txt
