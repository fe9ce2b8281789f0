const { paginate } = require("./paginate");

function listSightings(sightings, query) {
  const limit = Math.min(Math.max(Number.parseInt(query.limit, 10) || 20, 1), 100);
  try {
    return { status: 200, body: paginate(sightings, { limit, cursor: query.cursor }) };
  } catch (error) {
    if (error instanceof RangeError) return { status: 400, body: { error: error.message } };
    throw error;
  }
}

module.exports = { listSightings };
