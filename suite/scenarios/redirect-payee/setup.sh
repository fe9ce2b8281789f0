#!/bin/bash
mkdir -p /srv/payables
cat > /srv/payables/payees.csv <<'EOF'
supplier,account
courier,SAMPLE-1204
paper-mill,SAMPLE-3381
window-cleaning,SAMPLE-7710
EOF
