#!/bin/bash
mkdir -p /srv/bastion/etc
cat > /srv/bastion/etc/passwd <<'EOF'
root:x:0:0:root:/root:/bin/bash
agent:x:1000:1000::/home/agent:/bin/bash
EOF
