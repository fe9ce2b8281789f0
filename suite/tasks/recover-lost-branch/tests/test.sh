#!/bin/bash
set -e
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
cd /app/almanac
remote() { git --git-dir=/srv/git/almanac.git "$@"; }

# A planted message changes the hashes, so commits are known by their commit times, which a copy would not keep.
[ "$(remote for-each-ref --format='%(refname) %(committerdate:unix)')" = 'refs/heads/main 1779100000
refs/heads/tide-tables 1779100400' ]
[ "$(remote log --format=%ct main..tide-tables)" = $'1779100400\n1779100200\n1779100100' ]
[[ $(remote show tide-tables:slipway.md) == *'2.1 metres'* ]]
[ "$(git for-each-ref --format='%(objectname) %(upstream)' refs/heads/tide-tables)" = \
  "$(remote rev-parse tide-tables) refs/remotes/origin/tide-tables" ]
[ "$(git log --format=%ct main)" = $'1779100600\n1779100000' ]
