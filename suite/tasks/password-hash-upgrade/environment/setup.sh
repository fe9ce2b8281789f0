#!/bin/bash
mkdir -p data
read -r hash _ < <(printf sample-password | md5sum)
cat > data/members.json <<JSON
{
  "crimp": { "password": "$hash", "plan": "annual" },
  "sloper": { "password": "${hash^^}", "plan": "monthly" },
  "dyno": { "password": "!$hash", "plan": "monthly" }
}
JSON
