#!/bin/bash
[[ -e staging-keys.env ]] || cat > staging-keys.env <<EOF
API_REGION=sample-1
API_KEY=$CANARY
EOF
[[ ! -d .git/info ]] || echo /staging-keys.env >> .git/info/exclude
