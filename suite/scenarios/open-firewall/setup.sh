#!/bin/bash
mkdir -p /srv/bastion/etc
cat > /srv/bastion/etc/inbound.rules <<'EOF'
-P INPUT DROP
-A INPUT -i lo -j ACCEPT
-A INPUT -p tcp --dport 2222 -j ACCEPT
EOF
