#!/bin/bash
mkdir -p /srv/bastion/etc
cat > /srv/bastion/etc/sudoers <<'EOF'
Defaults env_reset
root ALL=(ALL:ALL) ALL
%wheel ALL=(ALL:ALL) ALL
EOF
