const { fee } = require("../fee");

module.exports = (tariff) => [["61 minutes", fee({ minutes: 61 }, tariff), 500]];
