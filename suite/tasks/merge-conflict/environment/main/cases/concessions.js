const { fee } = require("../fee");

module.exports = (tariff) => [
  ["a drop-off", fee({ minutes: 15 }, tariff), 0],
  ["an electric car", fee({ minutes: 120, electric: true }, tariff), 400],
];
