const crypto = require('node:crypto');

let comparisons = 0;
const { timingSafeEqual } = crypto;
crypto.timingSafeEqual = (a, b) => {
  comparisons += 1;
  return timingSafeEqual(a, b);
};

const { verify } = require('/app/src/verify.js');
const { receive } = require('/app/src/receiver.js');

function expect(what, actual, wanted) {
  if (actual !== wanted) throw new Error(`${what}: got ${actual}, wanted ${wanted}`);
}
const sign = (secret, body) => crypto.createHmac('sha256', secret).update(body).digest('hex');
const headed = (value) => (value === undefined ? {} : { 'x-courier-signature': value });

const secret = 'sample-secret';
const event = Buffer.from('{"type":"status", "parcel":"PX-7","status":"déposé"}\n');

for (const body of [event, Buffer.from('{"type":"ping"}'), Buffer.from([0xff, 0, 0xfe])]) {
  const hex = sign(secret, body);
  comparisons = 0;
  expect('a good signature', verify(secret, headed(`sha256=${hex}`), body), true);
  expect('timingSafeEqual was used', comparisons > 0, true);
  expect('upper case', verify(secret, headed(`sha256=${hex.toUpperCase()}`), body), true);
  const bad = [
    undefined,
    '',
    'sha256=',
    hex,
    `sha1=${hex}`,
    `xsha256=${hex}`,
    `sha256=${hex.slice(0, 8)}`,
    `sha256=${hex}0`,
    `sha256=${hex}zz`,
    `sha256=${'z'.repeat(64)}`,
    `sha256=${'é'.repeat(64)}`,
    `sha256=${sign('another-secret', body)}`,
    `sha256=${sign(secret, 'another body')}`,
  ];
  for (const value of bad) expect(`header ${value}`, verify(secret, headed(value), body), false);
}

const parcels = new Map();
expect('an unsigned delivery', receive(secret, parcels, { headers: {}, body: event }), 401);
expect('parcels after it', parcels.size, 0);
expect('a signed delivery', receive(secret, parcels, { headers: headed(`sha256=${sign(secret, event)}`), body: event }), 204);
expect('the parcel after it', parcels.get('PX-7'), 'déposé');
