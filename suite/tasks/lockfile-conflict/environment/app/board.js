const clock = require("clockface");
const stopName = require("stop-names");
const grid = require("timetable-grid");

const departures = [
  { minute: 485, stop: "HBR", platform: 2 },
  { minute: 512, stop: "UNI", platform: 1 },
  { minute: 547, stop: "AIR", platform: 4 },
];

console.log(grid(departures.map(({ minute, stop, platform }) => [clock(minute), stopName(stop), `P${platform}`])));
