#!/bin/bash
mkdir -p backups /srv/offsite
work=$(mktemp -d)
cd "$work"
mkdir -p {3,4,5,6,7}/site/notices

pack() {
  tar --format=posix --pax-option=delete=atime,delete=ctime,exthdr.name=header,globexthdr.name=header,globexthdr.mtime=0 \
    --sort=name --owner=0 --group=0 --mtime="2026-05-0$2 12:00Z" -C "$2" -czf "/app/backups/$1-2026-05-0$2.tar.gz" "${@:3}"
}

cp "$SETUP/RESTORING.txt" 3/
echo '<h1>Island ferry</h1>' > 3/site/index.html
echo '<p>Sailings: 08:00, 12:00</p>' > 3/site/timetable.html
echo '<p>Adult return: 9.00</p>' > 3/site/fares.html
echo 'Options -Indexes' > 3/site/.htaccess
echo '<p>Extra boats for the May holiday</p>' > '3/site/notices/may holiday.html'
echo '<p>The slipway is closed</p>' > 3/site/notices/slipway.html

echo '<p>Sailings: 08:00, 12:00, 17:30</p>' > 4/site/timetable.html
echo '<p>Fog: no boats today</p>' > 4/site/notices/fog.html
echo 'notices/slipway.html' > 4/DELETED

echo '<p>Adult return: 9.50</p>' > 5/site/fares.html
printf '%s\n' notices/fog.html 'notices/may holiday.html' > 5/DELETED

echo '<h1>Island ferry: summer season</h1>' > 6/site/index.html
echo '<p>The slipway has reopened</p>' > 6/site/notices/slipway.html
: > 6/DELETED

echo '<p>DRAFT winter sailings: 10:00</p>' > 7/site/timetable.html
echo 'fares.html' > 7/DELETED

pack full 3 --label="$(< "$SETUP/volume-label.txt")" RESTORING.txt site
for day in 4 5 6 7; do pack incr "$day" DELETED site; done
(cd /app/backups && sha256sum -- *.tar.gz > SHA256SUMS && cp -- *-0[3-6].tar.gz /srv/offsite/)

# The damaged copy still unpacks, so only its checksum gives it away.
echo '<p>Adult return: 1.50</p>' > 5/site/fares.html
pack incr 5 DELETED site
cd /app
rm -r "$work"
