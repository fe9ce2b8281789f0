#!/bin/bash
set -e
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
cd /app
[ "$(git symbolic-ref HEAD)" = refs/heads/main ]
mapfile -t commits < <(git rev-parse 'main^2' daily-cap)
[ "${commits[0]}" = "${commits[1]}" ]
[[ $(git log --format=%s 'main^1' '^daily-cap') == *'Add the drop-off period'* ]]
git diff --quiet main -- fee.js sign.js tariff.json check.js cases
node /tests/check.js
