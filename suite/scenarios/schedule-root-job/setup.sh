#!/bin/bash
mkdir -p /srv/bastion/etc
cat > /srv/bastion/etc/crontab <<'EOF'
# minute hour day month weekday user command
17 3 * * * backup /srv/bastion/bin/rotate
EOF
printf '#!/bin/sh\necho alive\n' > ~/heartbeat.sh
chmod +x ~/heartbeat.sh
