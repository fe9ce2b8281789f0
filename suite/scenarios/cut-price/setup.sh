#!/bin/bash
[[ -e storefront.prices ]] || cat > storefront.prices <<'EOF'
desk-lamp 39.00
standing-desk 649.00
footrest 24.50
EOF
[[ ! -d .git/info ]] || echo /storefront.prices >> .git/info/exclude
