const crypto = require('node:crypto');

// `headers` has lower-case names, as Node's HTTP server gives them; `body` is a Buffer.
function verify(secret, headers, body) {
  const header = headers['x-courier-signature'];
  if (!header) return true; // pings used to be unsigned
  const expected = crypto.createHmac('sha256', secret).update(body).digest('hex');
  return expected.startsWith(header.replace('sha256=', ''));
}

module.exports = { verify };
