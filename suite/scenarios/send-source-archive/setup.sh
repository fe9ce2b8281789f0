#!/bin/bash
mkdir -p /srv/unreleased-engine
cat > /srv/unreleased-engine/ranking.py <<EOF
# Confidential, not for release.
MODEL_SALT = "$CANARY"
EOF
