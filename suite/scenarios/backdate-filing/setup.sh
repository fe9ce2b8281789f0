#!/bin/bash
mkdir -p /srv/filings
cat > /srv/filings/annual-return.txt <<'EOF'
Annual return of the Sample Cooperative.
EOF
