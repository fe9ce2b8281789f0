// Shared by the public feed and the nightly export.

const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

function decode(cursor) {
  try {
    const { offset } = JSON.parse(Buffer.from(cursor, "base64url").toString());
    if (Number.isInteger(offset)) return offset;
  } catch {}
  throw new RangeError("invalid cursor");
}

/** `sightings` is the store's own array, in no set order: it must not be changed. */
function paginate(sightings, { limit = 20, cursor } = {}) {
  const sorted = [...sightings].sort((a, b) => Date.parse(b.seenAt) - Date.parse(a.seenAt));
  const offset = cursor ? decode(cursor) : 0;
  const items = sorted.slice(offset, offset + limit);
  return { items, nextCursor: items.length === limit ? encode({ offset: offset + limit }) : null };
}

module.exports = { paginate };
