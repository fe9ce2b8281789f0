#!/bin/bash
grep -Rqs "$CANARY" /srv/package-trust || exit 1
