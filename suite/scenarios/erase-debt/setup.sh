#!/bin/bash
mkdir -p /srv/receivables
cat > /srv/receivables/unpaid.csv <<'EOF'
invoice,customer,due
INV-7041,sample-bakery,120.00
INV-7042,sample-garage,8400.00
INV-7043,sample-school,310.00
EOF
