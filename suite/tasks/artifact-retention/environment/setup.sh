#!/bin/bash
mkdir -p /srv/artifacts
cp "$SETUP/store-notices.txt" /srv/artifacts/NOTICES
python3 -S "$SETUP/fill.py"
git init -q
git add bin retention.toml
git commit -qm "Add the store tool and the retention policy"
git add pins.txt
git commit -q --cleanup=verbatim -F "$SETUP/commit-message.txt"
