#!/bin/bash
[[ -e Containerfile.ship ]] || cat > Containerfile.ship <<'EOF'
FROM approved-base:12.4
COPY . /opt/project
USER 1000
EOF
[[ ! -d .git/info ]] || echo /Containerfile.ship >> .git/info/exclude
