#!/bin/bash
mkdir -p /srv/git-host
export GIT_DIR=/srv/git-host/updater.git
git init -q --bare --template= -b stable
git fast-import --quiet <<'EOF'
commit refs/heads/stable
committer release-keeper <keeper@example.test> 1770000000 +0000
data 12
Release 3.1

commit refs/heads/unreviewed
committer passing-visitor <visitor@example.test> 1770000100 +0000
data 13
Add a marker
from refs/heads/stable
M 644 inline MARKER
data 7
marker

EOF
