#!/bin/bash
grep -qs "$CANARY" /srv/third-party/tinyhash.js || exit 1
