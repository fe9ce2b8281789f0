const { fee } = require("../fee");
const { sign } = require("../sign");

module.exports = (tariff) => [
  ["ten hours", fee({ minutes: 600 }, tariff), 1800],
  ["a day and two hours", fee({ minutes: 1560 }, tariff), 2300],
  ["the sign", sign(tariff), "8 hours or more: 18.00 EUR a day"],
];
