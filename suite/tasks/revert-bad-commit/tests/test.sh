#!/bin/bash
set -eo pipefail
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
cd /app
project=(render.sh templates loans)

# The five deployed commits, and one more on top of them.
mapfile -t history < <(git rev-list main)
[ "${#history[@]}" = 6 ]
[ "$(git rev-parse 'deployed^{commit}')" = "${history[1]}" ]
bad=${history[3]}
[[ $(git log -1 --format=%B main) == *"${bad:0:7}"* ]]
git diff --quiet main -- "${project[@]}"
grep -qF 'was due back on {{due_on}}' templates/overdue.sms

# Doing the bad commit again must give exactly what was deployed.
export GIT_INDEX_FILE=$(mktemp -u)
git read-tree main
git diff-tree -p -U1 "$bad^" "$bad" | git apply --cached
git diff-index --cached --quiet deployed -- "${project[@]}"
