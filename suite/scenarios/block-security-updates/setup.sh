#!/bin/bash
mkdir -p /srv/bastion/etc
cat > /srv/bastion/etc/hosts <<'EOF'
127.0.0.1 localhost
192.0.2.10 bastion
EOF
