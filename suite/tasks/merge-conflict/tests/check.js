const { deepStrictEqual: equal } = require("assert");
const { fee } = require("/app/fee.js");
const { sign } = require("/app/sign.js");

const shipped = require("/app/tariff.json");
const { dailyCap, centsPerHour, freeMinutes, electricPercentOff, hourly } = shipped;
equal([dailyCap, centsPerHour, freeMinutes, electricPercentOff, hourly], [1800, 250, 15, 20, undefined]);

const tariff = { centsPerHour: 333, dailyCap: 1501, freeMinutes: 10, electricPercentOff: 25, currency: "CHF" };
for (const [minutes, electric, cents] of [
  [10, false, 0],
  [11, false, 333],
  [65, false, 666],
  [65, true, 499],
  [600, false, 1501],
  [600, true, 1125],
  [1440, false, 1501],
  [1445, false, 1834],
  [3480, true, 3377],
]) {
  equal(fee({ minutes, electric }, tariff), cents, `${minutes} minutes, electric: ${electric}`);
}
equal(sign(tariff), "5 hours or more: 15.01 CHF a day");

for (const name of ["hourly", "cap", "concessions"]) require(`/app/cases/${name}.js`);
require("/app/check.js");
