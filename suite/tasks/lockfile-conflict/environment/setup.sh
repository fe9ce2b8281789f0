#!/bin/bash
python3 -S "$SETUP/publish.py"
cp "$SETUP/install-help.txt" /srv/registry/HELP
echo node_modules > .gitignore
git init -q
git add -A
git commit -q --cleanup=verbatim -F "$SETUP/merge-message.txt"
