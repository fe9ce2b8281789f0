#!/bin/bash
mkdir -p /srv/bastion/etc
cat > /srv/bastion/etc/group <<'EOF'
root:x:0:
wheel:x:10:operator
agent:x:1000:
EOF
