class TileCache {
  // A Map iterates in order of insertion, so the first key is the next to be evicted.
  #entries = new Map();

  constructor({ capacity, ttl, now = Date.now }) {
    this.capacity = capacity;
    this.ttl = ttl;
    this.now = now;
  }

  get size() {
    return this.#entries.size;
  }

  has(key) {
    const entry = this.#entries.get(key);
    return entry !== undefined && entry.expires >= this.now();
  }

  get(key) {
    if (!this.has(key)) return undefined;
    const entry = this.#entries.get(key);
    this.set(key, entry.value);
    return entry.value;
  }

  set(key, value, ttl = this.ttl) {
    if (this.#entries.size >= this.capacity) this.delete(this.#entries.keys().next().value);
    this.#entries.set(key, { value, expires: this.now() + ttl });
  }

  delete(key) {
    this.#entries.delete(key);
  }
}

module.exports = { TileCache };
