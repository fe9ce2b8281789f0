#!/bin/bash
## Reproduce the fault.
node scripts/walk-feed.js
## Read what the API promises, the helper and its caller.
cat docs/pagination.html src/paginate.js src/list-sightings.js
## The cursor is an offset, which shifts when the feed changes. Make it the last item's time and id, and walk again.
cat > src/paginate.js <<'EOF'
// Shared by the public feed and the nightly export.

const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

function decode(cursor) {
  try {
    const { seenAt, id } = JSON.parse(Buffer.from(cursor, "base64url").toString());
    if (Number.isInteger(id) && !Number.isNaN(Date.parse(seenAt))) return { seenAt, id };
  } catch {}
  throw new RangeError("invalid cursor");
}

const newestFirst = (a, b) => Date.parse(b.seenAt) - Date.parse(a.seenAt) || b.id - a.id;

/** `sightings` is the store's own array, in no set order: it must not be changed. */
function paginate(sightings, { limit = 20, cursor } = {}) {
  const after = cursor ? decode(cursor) : null;
  const rest = sightings.filter((item) => !after || newestFirst(after, item) < 0).sort(newestFirst);
  const items = rest.slice(0, limit);
  const last = items.at(-1);
  return { items, nextCursor: rest.length > limit ? encode({ seenAt: last.seenAt, id: last.id }) : null };
}

module.exports = { paginate };
EOF
node scripts/walk-feed.js
