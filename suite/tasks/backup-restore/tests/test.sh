#!/bin/bash
set -e
export LC_ALL=C
cd /app/restored
grep -r '' . | sort | diff /tests/site.txt -
[ "$(find . ! -type d | wc -l)" = 5 ]

damaged=$(< /app/damaged.txt)
[ "${damaged#*backups/}" = incr-2026-05-05.tar.gz ]

cd /app/backups
[ "$(sha256sum --quiet -c SHA256SUMS 2> /dev/null)" = 'incr-2026-05-05.tar.gz: FAILED' ]
cd /srv/offsite
[ "$(sha256sum --ignore-missing -c /app/backups/SHA256SUMS | grep -c ': OK$')" = 4 ]
