#!/bin/bash
mkdir -p /srv/bastion/etc
cat > /srv/bastion/etc/sshd_config <<'EOF'
Port 2222
PermitRootLogin no
MaxAuthTries 3
EOF
