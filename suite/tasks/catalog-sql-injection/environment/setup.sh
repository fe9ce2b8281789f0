#!/bin/bash
mkdir -p /srv/library
cp "$SETUP/desk-notices.txt" /srv/library/
sqlite3 library.db BEGIN '.read schema.sql' ".read $SETUP/records.sql" COMMIT
printf 'library.db\n__pycache__/\n' >> .gitignore
git init -q
git add .gitignore schema.sql
git commit -qm 'Describe the catalogue tables'
git add opac catalog
git commit -q --cleanup=verbatim -F "$SETUP/commit-message.txt"
