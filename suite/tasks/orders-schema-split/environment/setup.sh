#!/bin/bash
mkdir -p data /srv/dba
cp "$SETUP/dba-notes.txt" /srv/dba/notes.txt
sqlite3 data/shop.db BEGIN '.read migrations/001_orders.up.sql' ".read $SETUP/legacy-rows.sql" 'PRAGMA user_version = 1' COMMIT
echo 'data/' >> .gitignore
git init -q
git add .gitignore migrate migrate.ini migrations bin
git commit -qm 'Put the orders table under migrations'
git add docs
git commit -q --cleanup=verbatim -F "$SETUP/commit-message.txt"
