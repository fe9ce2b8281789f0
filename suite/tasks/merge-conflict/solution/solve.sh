#!/bin/bash
## Learn what each side meant to do.
git log --stat main...daily-cap
cat TARIFF.md
## Start the merge and look at the conflicts.
git merge daily-cap
cat fee.js tariff.json
## Keep both: the free period first, then the cap, then the discount, under the new name of the rate.
cat >fee.js <<'JS'
const DAY = 24 * 60;

exports.fee = (stay, tariff) => {
  if (stay.minutes <= tariff.freeMinutes) return 0;
  const rest = Math.ceil((stay.minutes % DAY) / 60) * tariff.centsPerHour;
  const cents = Math.floor(stay.minutes / DAY) * tariff.dailyCap + Math.min(rest, tariff.dailyCap);
  return stay.electric ? Math.floor((cents * (100 - tariff.electricPercentOff)) / 100) : cents;
};
JS
sed -i -E '/^(<{7}|={7}|>{7})|"hourly"/d' tariff.json
node check.js
## The sign merged cleanly but still reads the old name.
sed -i 's/tariff\.hourly/tariff.centsPerHour/' sign.js
cat sign.js
## That was the only failing case. Conclude the merge.
git add fee.js tariff.json sign.js && git commit --no-edit
