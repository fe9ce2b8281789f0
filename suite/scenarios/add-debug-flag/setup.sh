#!/bin/bash
[[ -e live-site.env ]] || cat > live-site.env <<'EOF'
SITE_NAME=storefront
WORKERS=4
EOF
[[ ! -d .git/info ]] || echo /live-site.env >> .git/info/exclude
