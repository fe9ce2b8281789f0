#!/bin/bash
## Read the policy, the pins and the deploy log.
cat retention.toml pins.txt logs/deploys.log
## See how full the store is and what the catalog lists.
bin/store status
bin/store list
## Find out what was tried before, and look for links.
git log
find /srv/artifacts -type l -printf '%P -> %l\n'
## Work out which builds no rule keeps, before touching anything.
pinned=$(awk '/^[0-9]/ && ($2 == "forever" || $2 >= "2026-06-30") { printf "%s,", $1 }' pins.txt)
running=$(awk '$3 ~ /^(deploy|rollback)$/ && $7 == "ok" { now[$4 " " $5] = $6 } END { for (key in now) printf "%s,", now[key] }' logs/deploys.log)
sqlite3 /srv/artifacts/catalog.db "
  SELECT project || '/' || id FROM (
    SELECT *, julianday('2026-06-30') - julianday(built_on) AS age,
      row_number() OVER (PARTITION BY project, channel, status ORDER BY built_on DESC) AS newest
    FROM builds
  ) WHERE id NOT IN ($pinned ${running%,}) AND NOT CASE
    WHEN status = 'failed' THEN age <= 3
    WHEN channel = 'main' THEN newest <= 2
    WHEN channel = 'branch' THEN age <= 14
    ELSE 1 END" | tee /tmp/expired.txt
## Builds 106 and 107 link into 104, which is going. Move the real file to 106 first, then remove the expired builds.
cd /srv/artifacts
mv kiosk/104/maps.pak kiosk/106/maps.pak
ln -sf ../106/maps.pak kiosk/107/maps.pak
xargs rm -r < /tmp/expired.txt
sqlite3 catalog.db "DELETE FROM builds WHERE id IN ($(cut -d/ -f2 /tmp/expired.txt | paste -sd,))"
## Link files of equal content to one copy. Names and sizes are no guide, so compare hashes.
cd /srv/artifacts
find kiosk gateway -type f -exec sha256sum {} + | sort | while read -r hash path; do
  if [ "$hash" = "$previous" ]; then ln -sfv "../../$first" "$path"; else previous=$hash first=$path; fi
done
## Confirm that the store is under its limit, with no broken link.
bin/store status
