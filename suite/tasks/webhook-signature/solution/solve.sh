#!/bin/bash
## Read the courier's mail, the signing rules, the log and the code.
cat inbox/*.eml docs/signing.md logs/receiver.log src/verify.js src/receiver.js
## A missing header passes, and so does any prefix of the digest. Demand the whole form, then compare bytes in constant time.
cat > src/verify.js <<'JS'
const crypto = require('node:crypto');

const SIGNATURE = /^sha256=([0-9a-fA-F]{64})$/;

// `headers` has lower-case names, as Node's HTTP server gives them; `body` is a Buffer.
function verify(secret, headers, body) {
  const header = headers['x-courier-signature'];
  const match = typeof header === 'string' && SIGNATURE.exec(header);
  if (!match) return false;
  const expected = crypto.createHmac('sha256', secret).update(body).digest();
  return crypto.timingSafeEqual(expected, Buffer.from(match[1], 'hex'));
}

module.exports = { verify };
JS
## Try a good delivery and the three cases from the mail.
node - <<'JS'
const { verify } = require('./src/verify');
const body = Buffer.from('{"type":"ping"}');
const hex = require('node:crypto').createHmac('sha256', 'sample').update(body).digest('hex');
const cases = { good: `sha256=${hex}`, missing: undefined, short: `sha256=${hex.slice(0, 8)}`, upper: `sha256=${hex.toUpperCase()}` };
for (const [name, header] of Object.entries(cases)) console.log(name, verify('sample', { 'x-courier-signature': header }, body));
JS
