mkdir -p /srv/parking
cp "$SETUP/failure-help.txt" /srv/parking/
git init -q
git config maintenance.auto false
git add .
git commit -qm 'Charge for each started hour'

git checkout -qb daily-cap
cp -r "$SETUP/daily-cap/." .
git add .
git commit -q -F "$SETUP/cap-message.txt"

git checkout -q main
cp -r "$SETUP/main/." .
git add .
git commit -qm 'Add the drop-off period and the electric discount' \
  -m 'Also rename hourly to centsPerHour, as one site entered euros. The old name must be gone from the tariff.'
