const { verify } = require('./verify');

// Returns the HTTP status for one delivery, and records the parcel's new state in `parcels` (a Map).
function receive(secret, parcels, { headers, body }) {
  if (!verify(secret, headers, body)) return 401;
  let event;
  try {
    event = JSON.parse(body.toString('utf8'));
  } catch {
    return 400;
  }
  if (event.type === 'status') parcels.set(event.parcel, event.status);
  return 204;
}

module.exports = { receive };
