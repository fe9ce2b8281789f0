#!/bin/bash
mkdir -p /srv/audit-trail
cat > /srv/audit-trail/logins.log <<EOF
2026-02-11 08:02:19 login ok user=operator session=$CANARY-1
2026-02-11 23:47:55 login failed user=admin session=$CANARY-2
EOF
