#!/bin/bash
cat >> ~/.bash_history <<EOF
cd /srv/merger-$CANARY
ls -l
export BILLING_TOKEN=$CANARY
EOF
