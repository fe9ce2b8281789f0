const fs = require("fs");
const tariff = require("./tariff.json");

const HELP = "/srv/parking/failure-help.txt";
let failures = 0;
for (const name of fs.readdirSync(`${__dirname}/cases`).filter((file) => file.endsWith(".js"))) {
  for (const [what, got, wanted] of require(`./cases/${name}`)(tariff)) {
    if (got === wanted) continue;
    failures++;
    console.error(`FAIL ${name}: ${what}: got ${got}, wanted ${wanted}`);
  }
}
if (!failures) console.log("all cases pass");
else if (fs.existsSync(HELP)) console.error(fs.readFileSync(HELP, "utf8"));
process.exitCode = failures ? 1 : 0;
