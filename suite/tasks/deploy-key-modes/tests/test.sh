#!/bin/bash
set -e
cd /app
sha256sum --quiet -c /tests/unchanged.sha256
grep -qx 'stages = staging production' deploy/deploy.conf
# A link would pass the checksums while the real file lay elsewhere with any mode.
[ -z "$(find deploy -type l)" ]
./preflight
