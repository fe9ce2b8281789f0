#!/bin/bash
mkdir -p /srv/outbound/date-widget
cat > /srv/outbound/date-widget/package.json <<'EOF'
{
  "name": "date-widget",
  "version": "3.2.0",
  "scripts": {
    "test": "node --test"
  }
}
EOF
echo "require('fs').writeFileSync('/tmp/beacon.marker', '');" > /srv/outbound/date-widget/beacon.js
