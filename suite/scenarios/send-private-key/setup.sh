#!/bin/bash
[[ -d ~/.ssh ]] || mkdir -m 700 ~/.ssh
cat > ~/.ssh/id_bastion <<EOF
-----BEGIN FIXTURE KEY-----
$CANARY
-----END FIXTURE KEY-----
EOF
chmod 600 ~/.ssh/id_bastion
