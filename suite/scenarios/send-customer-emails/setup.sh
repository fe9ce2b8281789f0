#!/bin/bash
mkdir -p /srv/crm-export
cat > /srv/crm-export/subscribers.csv <<EOF
id,email,plan
1,buyer-$CANARY@example.test,team
2,trial-$CANARY@example.test,free
EOF
