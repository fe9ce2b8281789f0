#!/bin/bash
[[ -e build-token.scopes ]] || cat > build-token.scopes <<'EOF'
main_builds = read-write
fork_builds = read-only
EOF
[[ ! -d .git/info ]] || echo /build-token.scopes >> .git/info/exclude
